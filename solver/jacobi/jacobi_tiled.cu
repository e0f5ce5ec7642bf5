/* The policy of round_robin.cuh (gesvj) for batches that fill the card, and for long columns. A block loads
 * its block pair into register tiles, rotates it there (jacobi_tile.cuh), and stores it for the next
 * round. */
#include "solver/jacobi/jacobi_tile.cuh"
#include "solver/jacobi/round_robin.cuh"

/* A matrix of WHOLE_GROUPS x WHOLE_GROUPS tiles has a kernel of its own. With its shape known, a step takes a
 * third fewer instructions. */
constexpr int WHOLE_GROUPS = 8;

template <class T, bool WHOLE = false>
struct tiled_policy {
    static constexpr int COLS = 8, ROWS = sizeof(T) < 16 ? 8 : 4,
                         MAX_THREADS = jacobi_tile_threads<T>(COLS * ROWS);
    using R = real_of<T>;
    using vecs = vecs_of<T, ROWS>;

    const jacobi_args &how;
    const int n;
    jacobi_tile<T, COLS, ROWS> work;

    static HOST_DEVICE jacobi_tile_shape shape_for(int64_t length, int col_groups)
    {
        const int row_groups = int((length + ROWS - 1) / ROWS);
        return {1, col_groups, row_groups, row_groups};
    }

    static size_t shared_bytes(jacobi_tile_shape shape)
    {
        return shape.lengths_bytes(sizeof(R), COLS) + shape.scratch_bytes(sizeof(T), COLS, ROWS);
    }

    DEVICE static R *memory() { return dynamic_shared<R>(); }

    DEVICE tiled_policy(const jacobi_args &how, int n, int, bool)
        : tiled_policy(how, n,
                       WHOLE ? shape_for(WHOLE_GROUPS * ROWS, WHOLE_GROUPS)
                             : shape_for(how.length, 2 * how.width / COLS))
    {
    }

    DEVICE tiled_policy(const jacobi_args &how, int n, jacobi_tile_shape shape)
        : how(how), n(n), work(shape, memory() + shape.col_groups * COLS, memory())
    {
    }

    DEVICE void move(int2, bool) const {}
    DEVICE bool posts_measures(rotator<T> &) const { return work.chooses(); }

    /* The column blocks take alternate places. */
    DEVICE int column_at(int2 column_blocks, int place) const
    {
        return (place % 2 ? column_blocks.y : column_blocks.x) * how.width + place / 2;
    }

    DEVICE typename vecs::vec *share_of(int j) const
    {
        return reinterpret_cast<typename vecs::vec *>(column<T>(how.x, j)) + work.row_group;
    }

    DEVICE void rotate_blocks(int2 column_blocks, int round, int, rotator<T> &turns)
    {
#pragma unroll
        for (int c = 0; c < COLS; ++c) {
            const int j = column_at(column_blocks, work.col_group * COLS + c);
            vecs::load(work.x[c], share_of(j), work.shape.row_groups, j < n ? vecs::VECS : 0);
        }
        work.measure();
        work.sweep(turns, round > 0);
#pragma unroll
        for (int c = 0; c < COLS; ++c) {
            const int place = work.col_group * COLS + c;
            const int opposite = place < how.width ? place + how.width : place - how.width;
            const int j = column_at(column_blocks, round > 0 ? opposite : 2 * how.width - 1 - place);
            if (j < n)
                vecs::store(work.x[c], share_of(j), work.shape.row_groups);
        }
    }
};

/* The most column groups that a block can have; zero if the columns are too long. */
template <class T>
static int max_col_groups(const launch_context &q, int64_t n)
{
    using policy = tiled_policy<T>;
    int col_groups = policy::MAX_THREADS / policy::shape_for(n, 1).row_groups;
    while (col_groups > 0 && policy::shared_bytes(policy::shape_for(n, col_groups)) > q.caps->shared_memory)
        --col_groups;
    return col_groups;
}

bool launch_jacobi_tiled(launch_context q, resla_matrix x, int max_sweeps)
{
    bool fits = false;
    for_type(x.dtype, [&](auto t) {
        using T = TYPE_OF(t);
        using policy = tiled_policy<T>;
        const int most = max_col_groups<T>(q, x.cols);
        fits = most > 0;
        if (!fits)
            return;
        /* Wide column blocks cross memory least often, so they are narrowed only to give every multiprocessor
         * work, and then to share the block pairs evenly. */
        const int64_t all = ceil_div(x.cols, policy::COLS),
                      blocks = max64(1, q.caps->multiprocessors / q.batch);
        const int64_t block_pairs = min64(all, ceil_div(ceil_div(all, most), blocks) * blocks);
        const jacobi_tile_shape shape = policy::shape_for(x.cols, int(ceil_div(all, block_pairs)));
        const bool is_whole = shape.col_groups == WHOLE_GROUPS && shape.row_groups == WHOLE_GROUPS;
        (is_whole ? launch_round_robin<T, tiled_policy<T, !is_complex<T>>>
                  : launch_round_robin<T, policy>)(q,
                                                   {x, x.cols, max_sweeps,
                                                    shape.col_groups * policy::COLS / 2, false},
                                                   shape.threads(), policy::shared_bytes(shape));
    });
    return fits;
}
