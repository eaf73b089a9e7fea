// `tally validate` on a real PMU driver, which counts only instructions and cycles.
#include "validate/validation.hpp"

TEST(ValidateHardware, PassesOnEveryCpu)
{
    Validation all = validate({"-e", "PAPI_TOT_INS,PAPI_TOT_CYC,L1,BRANCH"});
    EXPECT_EQ(all.status, 0) << all.out << all.err;
    EXPECT_EQ(all.events["PAPI_TOT_CYC"].verdict, "pass");
    EXPECT_EQ(all.events["PAPI_L1_DCM"].verdict, "unavailable");
    EXPECT_EQ(all.events["PAPI_L1_DCR"].verdict, "unavailable");
    ASSERT_FALSE(all.events["PAPI_TOT_INS"].checks.empty());
    for (const auto &[kernel, check] : all.events["PAPI_TOT_INS"].checks)
        EXPECT_EQ(check.measured, check.expected) << kernel;
}

TEST(ValidateHardware, PassesWithNoOptionsOnAnUnknownCpu)
{
    Validation all = validate({});
    EXPECT_EQ(all.status, 0) << all.out << all.err;
    EXPECT_EQ(all.events["PAPI_TOT_INS"].verdict, "pass");
}

TEST(ValidateHardware, CatchesPresetsThatOpenButCountSomethingElse)
{
    // The kernel accepts LD_SPEC, and the emulated PMU leaves it at 0.
    Validation wrong = validate({"-e", "PAPI_LD_INS,PAPI_BR_INS"},
                                "PRESET,PAPI_LD_INS,NOT_DERIVED,r70\n"
                                "PRESET,PAPI_BR_INS,NOT_DERIVED,instructions\n");
    EXPECT_EQ(wrong.status, 1);
    EXPECT_EQ(wrong.events["PAPI_LD_INS"].verdict, "broken");
    EXPECT_EQ(wrong.events["PAPI_LD_INS"].checks["loads"].measured, 0);
    EXPECT_EQ(wrong.events["PAPI_BR_INS"].verdict, "broken");
}
