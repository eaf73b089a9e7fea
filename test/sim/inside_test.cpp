// A program that counts for itself. The whole suite runs under the engine.
#include "sim/engine.hpp"
#include "sim/kernels.h"

#include <cfloat>
#include <cmath>
#include <csetjmp>
#include <csignal>
#include <future>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>

namespace
{

constexpr int64_t KiB = 1024, line = 64, l1 = 32 * KiB, l2 = 320 * KiB, l3 = 1536 * KiB;

// L2 has a number of ways, and L3 a number of sets, that is no power of two.
__attribute__((constructor)) void start(int, char **words)
{
    enter_engine("sim", words,
                 {{"TALLY_SIM_L1D", "32K,8"},
                  {"TALLY_SIM_L1I", "32K,8"},
                  {"TALLY_SIM_LINE", "64"},
                  {"TALLY_SIM_L2", "320K,10"},
                  {"TALLY_SIM_L3", "1536K,16"}});
}

class Sim : public testing::Test
{
    void SetUp() override { SKIP_WITHOUT("sim"); }
};

constexpr int64_t n = 48, cube = n * n * n, length = 1000, triad_flops = 2 * length;
double a[n * n], b[n * n], c[n * n];
alignas(4096) char memory[4 * l3];

void triad()
{
    triad_scalar(a, b, c, length);
}

TEST_F(Sim, CountsTheFlopsOfMatmulAndTriad)
{
    Counting set("PAPI_DP_OPS,PAPI_SP_OPS,PAPI_FAD_INS,PAPI_FML_INS,PAPI_FMA_INS,PAPI_VEC_DP");
    EXPECT_EQ(set.during([] { matmul_scalar(a, b, c, n); }),
              (Counts{2 * cube, 0, cube, cube, 0, 0}));
    EXPECT_EQ(set.during([] { matmul_avx2(a, b, c, n); }),
              (Counts{2 * cube, 0, 0, 0, cube / 4, cube / 4}));
    EXPECT_EQ(set.during(triad), (Counts{triad_flops, 0, length, length, 0, 0}));
    EXPECT_EQ(set.during([] { triad_avx2(a, b, c, length); }),
              (Counts{triad_flops, 0, 0, 0, length / 4, length / 4}));
}

TEST_F(Sim, EachThreadCountsItsOwnWork)
{
    Counting main_thread("PAPI_DP_OPS");
    Counting family("PAPI_DP_OPS", {.flags = TALLY_INHERIT});
    std::vector<std::future<Counts>> threads;
    for (int64_t repeats = 1; repeats <= 8; repeats++)
        threads.push_back(std::async(std::launch::async, [repeats] {
            return Counting("PAPI_DP_OPS").during([repeats] {
                for (int64_t i = 0; i < repeats; i++, std::this_thread::yield())
                    (repeats % 2 ? matmul_scalar : matmul_avx2)(a, b, c, n);
            });
        }));
    for (int64_t repeats = 1; repeats <= 8; repeats++)
        EXPECT_EQ(threads[repeats - 1].get(), Counts{repeats * 2 * cube});
    EXPECT_EQ(main_thread.read(), Counts{0});
    EXPECT_EQ(family.read(), Counts{2 * cube * 36});
}

TEST_F(Sim, CountsThreadsThatWereRunningAlready)
{
    std::promise<int> id;
    std::promise<void> go;
    std::thread thread([&] {
        id.set_value(gettid());
        go.get_future().wait();
        triad();
        std::thread(triad).join();
    });
    Counting other("PAPI_DP_OPS", {.pid = id.get_future().get()});
    Counting process("PAPI_DP_OPS", {.target = TALLY_TARGET_PROCESS});
    Counting family("PAPI_DP_OPS", {.flags = TALLY_INHERIT});
    go.set_value();
    thread.join();
    triad();
    EXPECT_EQ(other.read(), Counts{triad_flops});
    EXPECT_EQ(process.read(), Counts{3 * triad_flops});
    EXPECT_EQ(family.read(), Counts{triad_flops});
}

TEST_F(Sim, AForkedChildCountsApartUnlessInherited)
{
    auto parent = std::make_unique<Counting>("PAPI_DP_OPS");
    Counting family("PAPI_DP_OPS", {.flags = TALLY_INHERIT});
    triad();
    if (fork() == 0) {
        parent.reset();
        if (Counting("PAPI_DP_OPS").during(triad) == Counts{triad_flops})
            execl(build_path("test/bin/sim_workload").c_str(), "", "triad", "1000", "3", nullptr);
        _exit(1);
    }
    int status = -1;
    wait(&status);
    triad();
    EXPECT_EQ(status, 0);
    EXPECT_EQ(parent->read(), Counts{2 * triad_flops});
    EXPECT_EQ(family.read(), Counts{6 * triad_flops});
}

volatile sig_atomic_t signals;
sigjmp_buf recovery;

TEST_F(Sim, SignalsLoseNothing)
{
    signal(SIGALRM, [](int) {
        triad();
        signals = signals + 1;
    });
    Counting set("PAPI_DP_OPS");
    itimerval timer{{0, 2000}, {0, 2000}}, off{};
    int64_t repeats = 0;
    setitimer(ITIMER_REAL, &timer, nullptr);
    for (; signals < 20; repeats++)
        (repeats % 2 ? matmul_scalar : matmul_avx2)(a, b, c, n);
    setitimer(ITIMER_REAL, &off, nullptr);
    signal(SIGALRM, SIG_IGN);
    EXPECT_EQ(set.read(), Counts{repeats * 2 * cube + signals * triad_flops});
}

TEST_F(Sim, AFaultCountsWhatCameBeforeItAndNoMore)
{
    for (int number : {SIGSEGV, SIGFPE})
        signal(number, [](int) { siglongjmp(recovery, 1); });
    Counting set("PAPI_FAD_INS,PAPI_FML_INS");
    if (!sigsetjmp(recovery, 1))
        __asm__ volatile("addsd %%xmm0, %%xmm0; addsd %%xmm0, %%xmm0; mulsd 8, %%xmm0;"
                         "addsd %%xmm0, %%xmm0" ::
                             : "xmm0");
    if (!sigsetjmp(recovery, 1))
        __asm__ volatile("addsd %%xmm0, %%xmm0; div %0; mulsd %%xmm0, %%xmm0"
                         :
                         : "c"(0L)
                         : "xmm0", "rax", "rdx");
    EXPECT_EQ(set.read(), (Counts{3, 0}));
    for (int number : {SIGSEGV, SIGFPE})
        signal(number, SIG_DFL);
}

TEST_F(Sim, FusedMultiplyAddRoundsOnceAndKeepsSpecialValues)
{
    EXPECT_EQ(fused_double(1 + DBL_EPSILON, 1 - DBL_EPSILON, -1), -DBL_EPSILON * DBL_EPSILON);
    EXPECT_EQ(fused_single(1 + FLT_EPSILON, 1 - FLT_EPSILON, -1), -FLT_EPSILON * FLT_EPSILON);
    EXPECT_EQ(fused_double(DBL_TRUE_MIN, 2, DBL_TRUE_MIN), 3 * DBL_TRUE_MIN);
    EXPECT_EQ(fused_single(FLT_MIN, 0.5F, 0), FLT_MIN / 2);
    EXPECT_EQ(fused_double(DBL_MAX, 2, -DBL_MAX), DBL_MAX);
    EXPECT_TRUE(std::signbit(fused_double(-1, 0, -0.0)));
    EXPECT_TRUE(std::isnan(fused_double(INFINITY, 0, 1)));
    EXPECT_TRUE(std::isnan(fused_single(NAN, 1, 1)));
}

TEST_F(Sim, TenThousandsOfSetsComeAndGo)
{
    tally_plan *plan = tally_plan_create("fp_ins:add:dp:scalar", nullptr, nullptr);
    Counting lasting("PAPI_DP_OPS");
    for (int i = 0; i < 17000; i++) {
        tally_set *set = tally_open_plan(plan, nullptr, nullptr);
        ASSERT_TRUE(set) << i;
        tally_close(set);
    }
    tally_plan_destroy(plan);
    EXPECT_EQ(lasting.during(triad), Counts{triad_flops});
    EXPECT_EQ(Counting("PAPI_DP_OPS").during(triad), Counts{triad_flops});
}

TEST_F(Sim, RefusesTargetsThatItCannotSee)
{
    tally_error error{};
    tally_options options{.size = sizeof options, .pid = getppid()};
    EXPECT_FALSE(tally_open("PAPI_TOT_INS", &options, &error));
    EXPECT_TRUE(contains(error.message, "no thread of this process"));
    options = {.size = sizeof options, .target = TALLY_TARGET_CPUS};
    EXPECT_FALSE(tally_open("PAPI_TOT_INS", &options, &error));
    EXPECT_TRUE(contains(error.message, "not CPUs"));
}

// Under LRU a cyclic walk hits always if it fits, and never if each set overflows.
TEST_F(Sim, WorkingSetsMissTheLevelsThatTheyExceed)
{
    Counting set("PAPI_L1_DCM,PAPI_L2_DCM,PAPI_L3_DCM");
    const int64_t sizes[] = {l1, l2, l3};
    for (int64_t size : sizes) {
        for (int64_t bytes : {size * 3 / 4, size * 5 / 4}) {
            int64_t passes = 200000 * line / bytes, lines = passes * bytes / line;
            walk_loads(memory, bytes, line, 2);
            Counts misses = set.during([&] { walk_loads(memory, bytes, line, passes); });
            for (int level = 0; level < 3; level++)
                EXPECT_NEAR(misses[level], bytes > sizes[level] ? lines : 0, lines / 100.0)
                    << bytes << " bytes in level " << level + 1;
        }
    }
}

TEST_F(Sim, AStreamMissesOnceALineAndWritesBackWhatItStores)
{
    constexpr double bytes = sizeof memory, lines = bytes / line;
    Counting set("PAPI_L1_DCA,PAPI_L1_LDM,PAPI_L1_STM,PAPI_L3_DCM,MEM_READ_BYTES,MEM_WRITE_BYTES");
    auto expect_stream = [&](const std::function<void()> &walk, std::vector<double> expected) {
        walk();
        Counts counts = set.during(walk);
        for (size_t i = 0; i < counts.size(); i++)
            EXPECT_NEAR(counts[i], expected[i],
                        std::max(expected[i], lines) / 100 * (i == 5 ? line : 1))
                << i;
    };
    expect_stream([] { walk_loads(memory, sizeof memory, 8, 1); },
                  {bytes / 8, lines, 0, lines, bytes, 0});
    expect_stream([] { walk_stores(memory, sizeof memory, 8, 1); },
                  {bytes / 8, 0, lines, lines, bytes, bytes});
}

TEST_F(Sim, AWideOperandIsOneAccessUnlessItSplitsALine)
{
    constexpr int64_t count = 200000, vectors = count / 4;
    Counting set("PAPI_LD_INS,PAPI_L1_DCR,PAPI_L1_LDM");
    for (int offset : {0, 8}) {
        auto *x = reinterpret_cast<double *>(memory + offset);
        walk_loads(memory + 2 * l3, 2 * l1, line, 1);
        Counts counts = set.during([&] { triad_avx2(x, x + count, x + 2 * count, count); });
        EXPECT_NEAR(counts[0], 2 * vectors, vectors / 100.0);
        EXPECT_NEAR(counts[1], (offset ? 3 : 2) * vectors, vectors / 100.0);
        EXPECT_NEAR(counts[2], vectors, vectors / 100.0);
    }
}

TEST_F(Sim, CodeThatExceedsL1MissesItOnEveryLine)
{
    Counting set("PAPI_L1_ICM,PAPI_L2_ICM");
    auto run = [] {
        for (int i = 0; i < 100; i++)
            __asm__ volatile(".rept 1024; jmp 1f; .balign 64; 1:; .endr");
    };
    run();
    Counts misses = set.during(run);
    EXPECT_NEAR(misses[0], 102400, 1024);
    EXPECT_NEAR(misses[1], 0, 1024);
}

TEST_F(Sim, CyclesFollowTheStatedModel)
{
    Counts counts =
        Counting("PAPI_TOT_CYC,PAPI_TOT_INS,PAPI_L1_TCM,PAPI_L2_TCM,PAPI_L3_TCM").during([] {
            walk_loads(memory, sizeof memory, line, 1);
        });
    EXPECT_EQ(counts[0], counts[1] + 10 * counts[2] + 30 * counts[3] + 150 * counts[4]);
}

} // namespace
