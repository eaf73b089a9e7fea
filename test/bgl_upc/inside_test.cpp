// The FPUs, the caches, the count modes and the wrap. The whole suite runs under the engine.
#include "sim/engine.hpp"
#include "sim/kernels.h"

namespace
{

__attribute__((constructor)) void start(int, char **words)
{
    enter_engine("bgl_upc", words);
}

class BlueGene : public testing::Test
{
    void SetUp() override { SKIP_WITHOUT("bgl_upc"); }
};

constexpr int64_t KiB = 1024, MiB = KiB * KiB, n = 100000;
alignas(4096) char memory[8 * MiB];
double a[n], b[n], c[n];

void scalar()
{
    triad_scalar(a, b, c, n);
}

void vector()
{
    triad_avx2(a, b, c, n);
}

int64_t count(const char *event, const std::function<void()> &work)
{
    return Counting(event).during(work)[0];
}

TEST_F(BlueGene, SortsArithmeticIntoItsClasses)
{
    EXPECT_EQ(count("PAPI_FAD_INS", scalar), n);
    EXPECT_EQ(count("PAPI_FML_INS", scalar), n);
    EXPECT_EQ(count("PAPI_BGL_OED", vector), n / 2);
    EXPECT_EQ(count("PAPI_FMA_INS", vector), 0);

    auto mixture = [] {
        __asm__ volatile("subss %%xmm0, %%xmm0; divsd %%xmm0, %%xmm0; mulss %%xmm0, %%xmm0;"
                         "vfnmadd213sd %%xmm0, %%xmm0, %%xmm0;"
                         "vfmadd213pd %%xmm0, %%xmm0, %%xmm0; vfmadd213ps %%ymm0, %%ymm0, %%ymm0;"
                         "addpd %%xmm0, %%xmm0; mulpd %%xmm0, %%xmm0; sqrtsd %%xmm0, %%xmm0" ::
                             : "xmm0");
    };
    EXPECT_EQ(count("PAPI_FAD_INS", mixture), 1);
    EXPECT_EQ(count("PAPI_FML_INS", mixture), 2);
    EXPECT_EQ(count("PAPI_FMA_INS", mixture), 1);
    EXPECT_EQ(count("PAPI_BGL_OED", mixture), 1 + 4);
}

TEST_F(BlueGene, SortsLoadsAndStoresByWidth)
{
    constexpr int library = 100; // it moves a few vectors of its own
    EXPECT_NEAR(count("FPU_LDST_DBL_LD", scalar), 2 * n, library);
    EXPECT_NEAR(count("FPU_LDST_DBL_ST", scalar), n, library);
    EXPECT_NEAR(count("FPU_LDST_QUAD_LD", scalar), 0, library);
    EXPECT_NEAR(count("FPU_LDST_QUAD_LD", vector), n, library);
    EXPECT_NEAR(count("FPU_LDST_QUAD_ST", vector), n / 2.0, library);
    EXPECT_NEAR(count("FPU_LDST_DBL_LD", [] { walk_loads(memory, MiB, 8, 1); }), 0, library);
}

TEST_F(BlueGene, ThreadsTakeTheCoresInTurn)
{
    Counting set("FPU_ARITH_ADD_SUBTRACT,2NDFPU_ARITH_ADD_SUBTRACT", {.flags = TALLY_INHERIT});
    EXPECT_EQ(set.during(scalar), (Counts{n, 0}));
    Counts one = set.during([] { std::thread(scalar).join(); });
    Counts other = set.during([] { std::thread(scalar).join(); });
    EXPECT_EQ((std::set<Counts>{one, other}), (std::set<Counts>{{n, 0}, {0, n}}));
}

void expect_walk(Counting &set, const std::function<void()> &walk, double accesses,
                 const std::vector<double> &shares)
{
    walk();
    Counts counts = set.during(walk);
    for (size_t i = 0; i < counts.size(); i++)
        EXPECT_NEAR(counts[i], shares[i] * accesses, accesses / 200) << "event " << i;
}

TEST_F(BlueGene, CachesHaveTheMachinesGeometry)
{
    Counting set("PAPI_L2_DCA,PAPI_L2_DCH,PAPI_L3_TCH,PAPI_L3_TCM,PAPI_L3_LDM,PAPI_L3_STM");
    auto stream = [&](int64_t bytes, const std::vector<double> &shares) {
        SCOPED_TRACE(bytes);
        int64_t passes = 15 * MiB / bytes;
        expect_walk(
            set, [&] { walk_loads(memory, bytes, 32, passes); }, passes * bytes / 32.0, shares);
    };
    // Four lines of L1 make one of L2 or L3, and a stream is prefetched after its first two.
    stream(24 * KiB, {0, 0, 0, 0, 0, 0});
    stream(40 * KiB, {1, 1 - 2 / 320.0, 0.25, 0, 0, 0});
    stream(3 * MiB, {1, 1, 0.25, 0, 0, 0});
    stream(5 * MiB, {1, 1, 0, 0.25, 0.25, 0});

    // Every other wide line is no stream.
    expect_walk(set, [] { walk_loads(memory, 8 * MiB, 256, 4); }, 4 * 8 * MiB / 256.0,
                {1, 0, 0, 1, 1, 0});

    // Each dirty line goes back to L3, which has just fetched it.
    expect_walk(set, [] { walk_stores(memory, 8 * MiB, 32, 1); }, 8 * MiB / 32.0,
                {1, 1, 1, 0.25, 0.25, 0});
}

TEST_F(BlueGene, TheTimeBaseFollowsTheStatedModel)
{
    Counting set("PAPI_TOT_CYC");
    auto cycles = [&](const std::function<void()> &work) {
        work();
        return set.during(work)[0];
    };
    EXPECT_NEAR(cycles([] { repeat_wide_loads(memory, n); }), n * (16 + 2), n / 10.0);
    EXPECT_NEAR(cycles([] {
                    __asm__ volatile("mov $10000, %%ecx; 1: divsd %%xmm0, %%xmm0; loop 1b" ::
                                         : "xmm0", "rcx");
                }),
                10000 * (2 + 30), 3200);
    EXPECT_NEAR(
        cycles([] {
            __asm__ volatile(
                "mov $32767, %%ecx; 1: imul $256, %%ecx, %%eax; mov (%0,%%rax), %%al; loop 1b"
                :
                : "r"(memory)
                : "rax", "rcx");
        }),
        32767 * (3 + 85), 32767);
}

TEST_F(BlueGene, ModesCountEdgesOrCycles)
{
    Counts counts =
        Counting("PU0_PREF_REQ_VALID:hi,PU0_PREF_REQ_VALID:rise,PU0_PREF_REQ_VALID:fall,"
                 "PERFCTR_NULL_EVENT:hi,PERFCTR_NULL_EVENT:low,PAPI_TOT_CYC")
            .during(scalar);
    EXPECT_GT(counts[0], n / 2);
    EXPECT_EQ(counts[1], counts[0]);
    EXPECT_EQ(counts[2], counts[0]);
    EXPECT_EQ(counts[3], 0);
    EXPECT_NEAR(counts[4], counts[5] / 2.0, 1);

    counts = Counting("PU0_PREF_REQ_VALID:hi,PU0_PREF_REQ_VALID:low,PAPI_TOT_CYC").during(scalar);
    EXPECT_NEAR(counts[0] + counts[1], counts[2] / 2.0, 1);
}

} // namespace
