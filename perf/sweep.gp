# Plots the output of `resla-perf --sweep`:
#     gnuplot -c perf/sweep.gp sweep.tsv > docs/sweep.svg
set terminal svg size 900,700 font "sans-serif,13" background "white"
set datafile separator tab
set datafile columnheaders
# Rows of other types and inputs then leave no gap in a line.
set datafile missing NaN

set logscale xy
set xrange [2:512]
set xtics 2, 2 nomirror
set ytics 100 nomirror
unset mxtics
unset mytics
set format y "10^{%T}"
set grid ytics linetype 1 linecolor "#e0e0e0"
set border 3
set xlabel "n" offset 0, 0.7
set ylabel "µs a matrix"
set key bottom right samplen 2.5

pick(type, input, name) = strcol("type") eq type && strcol("input") eq input ? column(name) : NaN

set multiplot layout 2, 2
do for [type in "f32 f64 c64 c128"] {
    set title type offset 0, -0.7
    plot ARG1 using "n":(pick(type, "graded", "peer_us")) with lines lc "#666666" lw 1.5 dt 2 title "Best vendor, graded", \
         "" using "n":(pick(type, "random", "peer_us")) with lines lc "#666666" lw 1.5 title "Best vendor, random", \
         "" using "n":(pick(type, "graded", "us")) with lines lc "#d55e00" lw 2 dt 2 title "Resla, graded", \
         "" using "n":(pick(type, "random", "us")) with lines lc "#0072b2" lw 2 title "Resla, random"
    unset key
}
unset multiplot
