#include "tests/cli/support.h"

#include <complex.h>
#include <stdlib.h>

/* Each holds the same three rows of two. */
static const char *const saved[] = {
    "1.5,-2\n1234.5,4\n7,0.25\n",
    "1.5, -2\r1234.5, 4\r7, .25",
    "\357\273\2771.5,-2,\r\n,,\r\n1234.5,4,\r\n\r\n7,0.25,\r\n,,\r\n",
    "1.5\t-2\n1234.5\t4\n7\t2.5E-1\n",
    "  1.5 \t-2\n1.2345D+03   +4  \n 7 0.25\n",
    "1,5 -2\n1234,5 4\n7 0,25\n",
    "# x y\n1.5 -2\n# 8 9\n1234.5 4\n7 0.25\n% end\n",
    "1.5|-2\n1'234.5|4\n7|0.25\n",
    "sep=;\nx;y\n1,5;-2\n1.234,5;4\n7;0,25\n",
    "x;y\n1,5;\342\210\2222\n1\302\240234,5;4\n7;0,25\n",
    "\"x, in m\",\"y\n\"\"z\"\"\"\n\"1.5\",\"-2\"\n\"1,234.5\",4\n7,0.25\n",
    "x,y\n\"1,5\",-2\n\"1234,5\",4\n7,\"0,25\"\n",
    "Table 1,\nExported 2024-03-01, by me, 2\n\nx,y\n-,kg\n1.5,-2\n1234.5,4\n7,0.25\n",
    ",,\n,Gr\366\337e,y\n,1.5,-2\n,1234.5,4\n,7,0.25\n",
    ",x,y\n5,1.5,-2\n9,1234.5,4\n2,7,0.25\n",
    ",0,1\n0,1.5,-2\n1,1234.5,4\n2,7,0.25\n",
    ",0h,1h\n0,1.5,-2\n1,1234.5,4\n2,7,0.25\n",
    ",0.5,24\n0,1.5,-2\n1,1234.5,4\n2,7,0.25\n",
    ",p,p\n,2,1\n0,1.5,-2\n1,1234.5,4\n2,7,0.25\n",
    ",p,p\n,2,1\n8,1.5,-2\n3,1234.5,4\n5,7,0.25\n",
    ",2019,2020\na,1.5,-2\nb,1234.5,4\nc,7,0.25\n",
    ",Unnamed: 0,x,y\n0,0,1.5,-2\n1,1,1234.5,4\n2,2,7,0.25\n",
    "id,0,1\n0,1.5,-2\n1,1234.5,4\n2,7,0.25\n",
    "   0  1\n0  1.5  -2\n1  1234.5  4\n2  7  0.25\n",
    "\"x\" \"y\"\n\"1\" 1.5 -2\n\"2\" 1234.5 4\n\"3\" 7 0.25\n",
    "Sample 1\t1.5\t-2\nSample 2\t1234.5\t4\nSample 3\t7\t0.25\n",
    "t,land,x,y\n2024-01-01,DE,1.5,-2\n2024-01-02,NA,1234.5,4\n2024-01-03,FR,7,0.25\n",
    "x,y,class\n1.5,-2,a\n1234.5,4,b\n7,0.25,a\n",
    "(1.5+0j),(-2-0j)\n1234.5+0i,4\n7+-0j,0.25\n",
};

START_TEST(a_table_as_people_save_it_is_the_clean_one)
{
    static const double clean[3][2] = {{1.5, -2}, {1234.5, 4}, {7, 0.25}};
    input in;
    failure why;
    ck_assert_msg(read_bytes(saved[_i], strlen(saved[_i]), _i % 2, &in, &why), "%s", why.text);
    ck_assert(in.matrix.rows == 3 && in.matrix.cols == 2);
    for (int at = 0; at < 6; at++)
        ck_assert(matrix_get(&in.matrix, at / 2, at % 2) == clean[at / 2][at % 2]);
    free(in.matrix.data);
}
END_TEST

static const struct {
    const char *text, *message;
} faults[] = {
    {"\n\n", "no rows"},
    {"x,y\n", "line 1: 'y' is not a number"},
    {"1,2\n3,x\n", "line 2: column 2, 'x', is not a number"},
    {"x,2\n3,4\n5,6\n", "line 1: column 1, 'x', is not a number"},
    {"NA,NA\n3,4\n", "line 1: column 1, 'NA', is not a number; a matrix with a missing value"},
    {"#N/A,2\n3,4\n", "line 1: column 1, '#N/A'"},
    {",2,3\n4,5,6\n9,8,7\n", "line 1: column 1 is empty"},
    {"x,y\r\n\r\n1,2\r\n3,inf\r\n", "line 4: column 2, 'inf'"},
    {"$1,2\n$3,4\n", "line 1: column 1, '$1', is not a number"},
    {"1,2%\n3,4%\n", "line 1: column 2, '2%', is not a number"},
    {"x,y\n1,R$ 2\n3,R$ 4\n", "'R$ 2', is not a number"},
    {"n,a\nx,1\ny,3\n,4\n", "line 4: the row '' may only sum up"},
    {"TRUE,2\nFALSE,4\n", "'TRUE', is not a number"},
    {"1,0x10\n", "'0x10', is not a number"},
    {"1;12,34,5\n", "'12,34,5', is not a number"},
    {"1,1e999\n", "line 1: column 2, '1e999', is too large"},
    {"1,2,3\n4,5,6\n7,8", "line 3: the row ends after column 2"},
    {"x,y\n1,2\n3,\n", "line 3: the row ends after column 1"},
    {",2019,2020\n3,1,2\n9,4,5\n", "--skip-rows 1 --skip-columns 1 if it is a header"},
    {"a,1\nb,2,3\nc,4,5\n", "line 1: the row ends after column 2"},
    {"1,2\n3,4\nx,y\n5,6\n", "line 3: column 1, 'x'"},
    {"x,y\n1,234.5,2,7\n3,456.5,4,8\n", "line 1: the header has 2 cells, but line 2 has 4"},
    {",a,b\nx,,\ny,3,4\nz,5,7\n", "line 2: the row has values missing"},
    {"a,b,c\n5,n.d.,\n1,3,4\n7,5,7\n", "line 2: the row has values missing"},
    {"a,b,c\n,1,2\n,3,5\n", "line 2: column 1 is empty"},
    {"1,2\n\"3,4\n5,6\n", "line 2: a quote is never closed"},
    {"1,2\n\"3\"4,5\n", "line 2: a quote is out of place"},
    {"1,5;2\n3.5;4\n", "line 1: '1,5' has a decimal comma, but '3.5' on line 2"},
    {"x,y\na,1\n% growth,2\n", "line 3: this may be a comment or a row"},
};

START_TEST(every_fault_is_named)
{
    input in;
    failure why;
    ck_assert(!read_bytes(faults[_i].text, strlen(faults[_i].text), false, &in, &why));
    ASSERT_CONTAINS(why.text, faults[_i].message);
}
END_TEST

static const char *const plain[] = {
    "1,2,3\n4,5,6\n7,8,9\n",          "1.0,2.0,3.0\n4.0,5.0,6.0\n7.0,8.0,9.0\n", "1 2 3\n0 1 4\n5 6 0\n",
    "a b c\n1 2 3\n4.5 1 2\n3 1 2\n", "x,y,z\nm,s\n1,2,3\n9,5,6\n7,8,9\n",
};

START_TEST(small_orderly_data_raises_no_doubt)
{
    write_text("a", plain[_i]);
    program_expect("svd a --backend host", 0, "3 x 3");
}
END_TEST

/* The message offers both options, each of which gives its own result. */
static const struct {
    const char *text, *options[2], *results[2];
} doubts[] = {
    {"0,1,2\n5,3,4\n", {"--skip-rows 1", "--skip-rows 0"}, {"1 x 3", "2 x 3"}},
    {"0,1,class\n5,3,a\n2,7,b\n", {"--skip-rows 1", "--skip-rows 0"}, {"2 x 2", "3 x 2"}},
    {"T\nland,2019,2020\na,3,4\n", {"--skip-rows 2", "--skip-rows 1"}, {"1 x 2", "2 x 2"}},
    {"400,410,420\n.5,.3,.4\n", {"--skip-rows 1", "--skip-rows 0"}, {"1 x 3", "2 x 3"}},
    {"400.0,410.0,420.0\n.5,.9,.2\n", {"--skip-rows 1", "--skip-rows 0"}, {"1 x 3", "2 x 3"}},
    {"land,2023,2022\na,3,4\n", {"--skip-rows 1", "--skip-rows 0"}, {"1 x 2", "2 x 2"}},
    {"gene,0,1,4,24\na,.3,.4,.1,.2\n", {"--skip-rows 1", "--skip-rows 0"}, {"1 x 4", "2 x 4"}},
    {"gene,0,1,2,4,24\na,5,9,2,7,7\n", {"--skip-rows 1", "--skip-rows 0"}, {"1 x 5", "2 x 5"}},
    {"name,1,2,3\na,5,9,2\n", {"--skip-rows 1", "--skip-rows 0"}, {"1 x 3", "2 x 3"}},
    {".1,.2,.4,.5,.7,.8,.9,2\n3,1,4,1,5,9,2,6\n", {"--skip-rows 1", "--skip-rows 0"}, {"1 x 8", "2 x 8"}},
    {"My data table\n0 1 2\n.5 .9 .2\n", {"--skip-rows 2", "--skip-rows 1"}, {"1 x 3", "2 x 3"}},
    {"user_id,x\n17,5\n4,3\n", {"--skip-columns 1", "--skip-columns 0"}, {"2 x 1", "2 x 2"}},
    {"2,.5\n3,1\n5,1\n7,1\n8,1\n9,1\n20,1\n40,1\n",
     {"--skip-columns 1", "--skip-columns 0"},
     {"8 x 1", "8 x 2"}},
    {"0,5.5\n1,3\n2,4\n", {"--skip-columns 1", "--skip-columns 0"}, {"3 x 1", "3 x 2"}},
    {"id,x\n17,5\n4,3\n", {"--skip-columns 1", "--skip-columns 0"}, {"2 x 1", "2 x 2"}},
    {"x,y\n17,5,1\n4,3,1\n", {"--skip-columns 1", "--skip-columns 0"}, {"2 x 2", "2 x 3"}},
    {"1.234;0\n", {"--decimal .", "--decimal ,"}, {"values:    1.234\n", "values:    1234\n"}},
    {"1,234\t0\n", {"--decimal .", "--decimal ,"}, {"values:    1234\n", "values:    1.234\n"}},
    {"x\n1,5\n7,25\n", {"--separator ,", "--separator ';'"}, {"2 x 2", "2 x 1"}},
    {"1,5\n7,05\n", {"--separator ,", "--separator ';'"}, {"2 x 2", "2 x 1"}},
    {"a 3,5\n", {"--separator ,", "--separator space"}, {"values:    5\n", "values:    3.5\n"}},
};

START_TEST(a_doubt_is_refused_with_the_options_that_settle_it)
{
    write_text("a", doubts[_i].text);
    const outcome refused = program_expect("svd a --backend host", 1, " may ");
    for (int i = 0; i < 2; i++) {
        char arguments[64];
        ASSERT_CONTAINS(refused.err, doubts[_i].options[i]);
        sprintf(arguments, "svd a --backend host %s", doubts[_i].options[i]);
        program_expect(arguments, 0, doubts[_i].results[i]);
    }
}
END_TEST

START_TEST(the_report_says_what_was_skipped)
{
    write_text("a", "Title\n;x;y;class\na;3,0;0;p\n;;\n# note\nb;0;4;q\n");
    program_expect(
        "svd a --backend host", 0,
        "matrix:    2 x 2, float64\ntable:     separated by ';', with decimal commas\n"
        "skipped:   lines 1 to 2 (title or header), column 1 (index or labels), column 4 (labels), "
        "1 empty row, 1 comment\nvalues:    4 3\n");
    program_expect("svd a --decimal .", 1, "line 3: column 2, '3,0', is not a number with --decimal .");
    write_text("a", "1 2\n3 4\n");
    program_expect("svd a --backend host", 0, "with decimal points\nvalues:");
    write_text("a", "x,y\na,1\nTotal,1\n");
    program_expect("svd a", 1, "line 3: the row 'Total' may only sum up the others");
}
END_TEST

TCase *table_tests(void)
{
    TCase *tests = tcase_create("table");
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, a_table_as_people_save_it_is_the_clean_one, 0, LENGTH(saved));
    tcase_add_loop_test(tests, every_fault_is_named, 0, LENGTH(faults));
    tcase_add_loop_test(tests, a_doubt_is_refused_with_the_options_that_settle_it, 0, LENGTH(doubts));
    tcase_add_loop_test(tests, small_orderly_data_raises_no_doubt, 0, LENGTH(plain));
    tcase_add_test(tests, the_report_says_what_was_skipped);
    return tests;
}
