/* sim_oracle step|count: prints what each sample of the corpus executes, beyond the empty one.
 *
 * `step` runs it on the real CPU with the trap flag set, and has Zydis decode each instruction.
 * `count` asks the sim component. They share no code, and must print the same. */
#include "corpus.h"

#include <Zydis/Zydis.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tally/tally.h>
#include <ucontext.h>

enum { INSTRUCTIONS, LOADS, STORES, TAKEN, NOT_TAKEN, JUMPS, CALLS, RETURNS };
enum {
    ADD = RETURNS + 1,
    MUL,
    DIV,
    SQRT,
    FMA,
    DOT,
    OTHER,
    SP_OPS,
    DP_OPS,
    X87_OPS,
    VECTORS,
    EVENTS
};
static const char events[] =
    "instructions,loads,stores,branches:taken,branches:not_taken,branches:jump,branches:call,"
    "branches:return,fp_ins:add,fp_ins:mul,fp_ins:div,fp_ins:sqrt,fp_ins:fma,fp_ins:dot,"
    "fp_ins:other,fp_ops:sp,fp_ops:dp,fp_ops:x87,fp_ins:128:256";

static _Alignas(64) double memory[CORPUS_MEMORY / sizeof(double)];
static int64_t counts[EVENTS];
static ZydisDecoder decoder;
static greg_t previous; /* the instruction that has just run, or 0 */
static greg_t previous_rcx;

static int fp_kind(const char *name, bool is_x87)
{
    static const struct {
        const char *stem;
        int kind;
    } stems[] = {{"add", ADD},   {"sub", ADD},   {"hadd", ADD},  {"hsub", ADD},    {"mul", MUL},
                 {"div", DIV},   {"sqrt", SQRT}, {"fm", FMA},    {"fnm", FMA},     {"dp", DOT},
                 {"min", OTHER}, {"max", OTHER}, {"rcp", OTHER}, {"rsqrt", OTHER}, {"sin", OTHER}};
    name += is_x87 ? 1 + (name[1] == 'i') : name[0] == 'v';
    for (size_t i = 0; i < sizeof stems / sizeof *stems; i++)
        if (strncmp(name, stems[i].stem, strlen(stems[i].stem)) == 0)
            return stems[i].kind;
    return 0;
}

/* By the mnemonic, whose last two letters are ss, sd, ps or pd. */
static void tally_arithmetic(const ZydisDecodedInstruction *instruction, unsigned bits)
{
    const char *name = ZydisMnemonicGetString(instruction->mnemonic);
    const char *type = name + strlen(name) - 2;
    bool is_x87 = name[0] == 'f';
    int kind = fp_kind(name, is_x87);
    if (!kind || (!is_x87 && (!strchr("sp", type[0]) || !strchr("sd", type[1]))))
        return;
    counts[kind]++;
    if (is_x87) {
        counts[X87_OPS]++;
        return;
    }
    unsigned lanes = type[0] == 's' ? 1 : bits / (type[1] == 'd' ? 64 : 32);
    counts[type[1] == 'd' ? DP_OPS : SP_OPS] += kind == FMA || kind == DOT ? 2 * lanes : lanes;
    counts[VECTORS] += lanes > 1;
}

static void tally_accesses(const ZydisDecodedInstruction *instruction,
                           const ZydisDecodedOperand *operands, int64_t times)
{
    ZydisInstructionCategory category = instruction->meta.category;
    if (category == ZYDIS_CATEGORY_WIDENOP || category == ZYDIS_CATEGORY_PREFETCH ||
        instruction->mnemonic == ZYDIS_MNEMONIC_CLFLUSH)
        return;
    for (int i = 0; i < instruction->operand_count; i++) {
        if (operands[i].type != ZYDIS_OPERAND_TYPE_MEMORY)
            continue;
        counts[LOADS] += operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_READ ? times : 0;
        counts[STORES] += operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? times : 0;
    }
}

static void tally_step(greg_t next, greg_t rcx)
{
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, (void *)previous, 15, &instruction, operands)))
        abort();
    ZydisInstructionCategory category = instruction.meta.category;
    bool repeats = category == ZYDIS_CATEGORY_STRINGOP &&
                   instruction.attributes &
                       (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
    tally_accesses(&instruction, operands, repeats ? previous_rcx - rcx : 1);
    if (repeats && next == previous)
        return;
    counts[INSTRUCTIONS]++;
    if (category == ZYDIS_CATEGORY_COND_BR)
        counts[next == previous + instruction.length ? NOT_TAKEN : TAKEN]++;
    counts[JUMPS] += category == ZYDIS_CATEGORY_UNCOND_BR;
    counts[CALLS] += category == ZYDIS_CATEGORY_CALL;
    counts[RETURNS] += category == ZYDIS_CATEGORY_RET;
    tally_arithmetic(&instruction, instruction.operand_count ? operands[0].size : 0);
}

static void on_trap(int number, siginfo_t *information, void *context)
{
    (void)number, (void)information;
    const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (previous)
        tally_step(registers[REG_RIP], registers[REG_RCX]);
    previous = registers[REG_RIP];
    previous_rcx = registers[REG_RCX];
}

__attribute__((noinline)) static void step(const struct sample *sample)
{
    previous = 0;
    __asm__ volatile("pushfq; orq $0x100, (%%rsp); popfq" ::: "memory");
    sample->run(memory);
    __asm__ volatile("pushfq; andq $~0x100, (%%rsp); popfq" ::: "memory");
}

__attribute__((noinline)) static void count(struct tally_set *set, const struct sample *sample)
{
    tally_start(set, NULL);
    sample->run(memory);
    tally_stop(set, NULL);
    if (tally_read_counts(set, counts, EVENTS, NULL))
        abort();
}

static void measure(struct tally_set *set, const struct sample *sample)
{
    memset(memory, 0, sizeof memory);
    memset(counts, 0, sizeof counts);
    if (set)
        count(set, sample);
    else
        step(sample);
}

int main(int word_count, char **words)
{
    struct tally_error error;
    struct tally_set *set = NULL;
    if (word_count > 1 && strcmp(words[1], "count") == 0 &&
        !(set = tally_open(events, NULL, &error)))
        return fputs(error.message, stderr), 1;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);

    /* The first measurement also binds symbols. */
    int64_t empty[EVENTS];
    measure(set, &corpus[0]);
    measure(set, &corpus[0]);
    memcpy(empty, counts, sizeof empty);
    for (size_t i = 1; i < corpus_size; i++) {
        measure(set, &corpus[i]);
        printf("%s", corpus[i].name);
        for (int event = 0; event < EVENTS; event++)
            printf(" %lld", (long long)(counts[event] - empty[event]));
        putchar('\n');
    }
    tally_close(set);
    return 0;
}
