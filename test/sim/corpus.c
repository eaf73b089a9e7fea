#include "corpus.h"

#include "kernels.h"

/* A function of these instructions, with the memory in rdi. It may change what any callee may. */
#define SAMPLE(name, instructions)                                                                 \
    void sample_##name(double *memory);                                                            \
    __asm__(".pushsection .text; sample_" #name ": " instructions "; ret; .popsection");           \
    __asm__(".globl sample_" #name "; .hidden sample_" #name)

SAMPLE(nothing, "nop");
SAMPLE(folded_loads,
       "andq $0, (%rdi); orl $-1, 8(%rdi); testb $0, (%rdi); xor %eax, %eax; and (%rdi), %eax; "
       "imul $0, (%rdi), %eax; mov (%rdi), %rax; mov (%rdi), %rax; shlq $0, (%rdi); "
       "xor %eax, %eax; cmovnz (%rdi), %eax");
SAMPLE(bit_tests, "mov $3, %ecx; bt %rcx, %rax; bts %rcx, %rax; btr %ecx, %eax; btc %rcx, %rax; "
                  "bt %rcx, (%rdi); bts %rcx, (%rdi); btq $5, (%rdi); btcq $5, (%rdi); "
                  "lock btrq $1, (%rdi)");
SAMPLE(no_access,
       "lea 8(%rdi), %rax; nopw 0(%rax,%rax,1); prefetcht0 (%rdi); prefetchnta (%rdi); "
       "prefetchw (%rdi); clflush (%rdi); mfence; lfence; sfence; pause; endbr64; vzeroupper");
SAMPLE(atomics, "lock addq $1, (%rdi); lock xadd %rax, (%rdi); xchg %rax, (%rdi); "
                "lock cmpxchg %rcx, (%rdi); lock cmpxchg %rcx, (%rdi); lock cmpxchg16b 16(%rdi); "
                "cmpxchg8b 32(%rdi); lock incl (%rdi); lock negl (%rdi)");
SAMPLE(modifications,
       "notq (%rdi); decb (%rdi); rolw $3, (%rdi); sarl (%rdi); shld $3, %rax, (%rdi); "
       "adc %al, (%rdi); cmp %rax, (%rdi); cmpb $1, (%rdi); sete (%rdi); movq $7, (%rdi); "
       "mulq (%rdi); xor %edx, %edx; divq (%rdi)");
SAMPLE(stack, "push %rax; pushq $1; pushq (%rdi); popq 8(%rdi); pop %rax; pop %rax; pushfq; popfq; "
              "enter $16, $0; leave");
SAMPLE(strings, "lea 4096(%rdi), %rsi; mov $100, %ecx; rep movsb; mov $7, %ecx; rep stosq; "
                "xor %ecx, %ecx; rep movsq; mov $1, %ecx; rep stosb; movsl; stosw; lodsb; scasb");
SAMPLE(searches,
       "lea 4096(%rdi), %rsi; movb $1, 20(%rsi); mov $50, %ecx; repe cmpsb; mov $9, %ecx; "
       "repe cmpsq; movb $5, 12(%rdi); mov $5, %al; mov $40, %ecx; repne scasb; std; "
       "mov $4, %ecx; rep movsb; cld");
SAMPLE(branches,
       "mov $5, %ecx; 1: loop 1b; jrcxz 2f; nop; 2: xor %eax, %eax; jnz 3f; jz 3f; nop; "
       "3: lea 4f(%rip), %rax; jmp *%rax; 4: lea 5f(%rip), %rax; mov %rax, (%rdi); "
       "call *(%rdi); call 6f; jmp 7f; 5: ret; 6: rep ret; 7: mov $9, %ecx; 8: dec %ecx; jg 8b");
SAMPLE(integer_extensions,
       "movbe (%rdi), %eax; movbe %eax, (%rdi); crc32q (%rdi), %rax; popcnt (%rdi), %rax; "
       "tzcnt (%rdi), %rax; andn (%rdi), %rax, %rcx; mulx (%rdi), %rax, %rcx; "
       "rorx $3, (%rdi), %rax; movnti %rax, (%rdi); movsbl (%rdi), %eax; movslq (%rdi), %rax; "
       "mov %fs:0, %rax; bswap %rax");
SAMPLE(sse_arithmetic,
       "addss (%rdi), %xmm0; subsd (%rdi), %xmm0; mulps (%rdi), %xmm0; divpd %xmm1, %xmm0; "
       "sqrtsd %xmm0, %xmm0; sqrtps (%rdi), %xmm1; minpd %xmm1, %xmm9; maxss %xmm1, %xmm0; "
       "rcpps %xmm1, %xmm0; rsqrtss %xmm1, %xmm0; haddps %xmm1, %xmm0; hsubpd (%rdi), %xmm0; "
       "addsubpd %xmm1, %xmm0; dpps $255, (%rdi), %xmm0; dppd $51, %xmm1, %xmm0");
SAMPLE(sse_no_arithmetic,
       "xorps %xmm0, %xmm0; andpd (%rdi), %xmm0; ucomisd (%rdi), %xmm0; cmpltps (%rdi), %xmm0; "
       "cvtsi2sdl (%rdi), %xmm0; cvtps2pd (%rdi), %xmm0; roundsd $1, (%rdi), %xmm0; "
       "paddd (%rdi), %xmm0; pmulld %xmm0, %xmm0; pcmpistri $12, (%rdi), %xmm0; "
       "aesenc (%rdi), %xmm0");
SAMPLE(vector_moves,
       "movhps (%rdi), %xmm0; movhps %xmm0, (%rdi); movlpd %xmm0, (%rdi); movq (%rdi), %xmm0; "
       "movq %xmm0, (%rdi); movd %xmm0, (%rdi); movntdq %xmm0, (%rdi); movntpd %xmm0, (%rdi); "
       "lddqu 1(%rdi), %xmm0; pextrw $1, %xmm0, (%rdi); extractps $1, %xmm0, (%rdi); "
       "pinsrq $1, (%rdi), %xmm0; vextractf128 $1, %ymm0, (%rdi); "
       "vextracti128 $1, %ymm0, (%rdi); vinsertf128 $1, (%rdi), %ymm0, %ymm0; "
       "vbroadcastsd (%rdi), %ymm0; vmovdqu %ymm0, 60(%rdi); vcvtps2ph $0, %ymm0, (%rdi); "
       "vmovddup (%rdi), %ymm0; movq (%rdi), %mm0; movq %mm0, (%rdi); emms");
SAMPLE(avx_arithmetic,
       "vaddpd (%rdi), %ymm0, %ymm1; vmulps %ymm10, %ymm11, %ymm12; "
       "vdivsd (%rdi), %xmm0, %xmm1; vsqrtpd %ymm0, %ymm1; vsubps %xmm0, %xmm1, %xmm2; "
       "vhaddpd %ymm0, %ymm1, %ymm2; vaddsubps %ymm0, %ymm1, %ymm2; "
       "vmaxpd %ymm0, %ymm1, %ymm2; vdpps $255, %ymm0, %ymm1, %ymm2");
SAMPLE(fused, "vfmadd132pd (%rdi), %ymm1, %ymm0; vfmadd213ps (%rdi), %ymm1, %ymm0; "
              "vfmadd231sd (%rdi), %xmm1, %xmm0; vfmsub132ss %xmm2, %xmm1, %xmm0; "
              "vfnmadd213pd %xmm2, %xmm1, %xmm0; vfnmsub231ps %xmm12, %xmm1, %xmm0; "
              "vfmaddsub132pd %ymm2, %ymm1, %ymm0; vfmsubadd231ps %ymm2, %ymm1, %ymm0; "
              "vfnmsub231sd %xmm2, %xmm1, %xmm0");
SAMPLE(masks, "vpcmpeqd %ymm1, %ymm1, %ymm1; vpxor %ymm2, %ymm2, %ymm2; "
              "vmaskmovpd (%rdi), %ymm1, %ymm0; vmaskmovps (%rdi), %ymm2, %ymm0; "
              "vmaskmovpd %ymm0, %ymm1, (%rdi); vpmaskmovd %ymm0, %ymm2, (%rdi); "
              "maskmovdqu %xmm1, %xmm0; vgatherdpd %ymm1, (%rdi,%xmm2,8), %ymm0; "
              "vpgatherdd %ymm1, (%rdi,%ymm2,4), %ymm0");
SAMPLE(x87, "fld1; fldl (%rdi); faddl (%rdi); fsubs (%rdi); fimull (%rdi); fidivs (%rdi); "
            "fmul %st(1), %st; fsqrt; fsin; fabs; fchs; fxch; fcoml (%rdi); fcmove %st(1), %st; "
            "fucomi %st(1), %st; fsts (%rdi); fistl (%rdi); fdivrp; fstpt (%rdi); fldt (%rdi); "
            "fildq (%rdi); fcompp; fld1; fisttpl (%rdi)");
SAMPLE(control_state, "fnstcw (%rdi); fldcw (%rdi); fnstsw (%rdi); stmxcsr (%rdi); ldmxcsr (%rdi); "
                      "fnstenv (%rdi); fldenv (%rdi); fxsave (%rdi); fxrstor (%rdi)");

static void sample_compiled(double *memory)
{
    matmul_scalar(memory, memory + 64, memory + 128, 4);
    matmul_avx2(memory, memory + 64, memory + 128, 8);
    triad_scalar(memory, memory + 64, memory + 128, 20);
    triad_avx2(memory, memory + 64, memory + 128, 20);
}

const struct sample corpus[] = {
    {"nothing", sample_nothing},
    {"folded_loads", sample_folded_loads},
    {"bit_tests", sample_bit_tests},
    {"no_access", sample_no_access},
    {"atomics", sample_atomics},
    {"modifications", sample_modifications},
    {"stack", sample_stack},
    {"strings", sample_strings},
    {"searches", sample_searches},
    {"branches", sample_branches},
    {"integer_extensions", sample_integer_extensions},
    {"sse_arithmetic", sample_sse_arithmetic},
    {"sse_no_arithmetic", sample_sse_no_arithmetic},
    {"vector_moves", sample_vector_moves},
    {"avx_arithmetic", sample_avx_arithmetic},
    {"fused", sample_fused},
    {"masks", sample_masks},
    {"x87", sample_x87},
    {"control_state", sample_control_state},
    {"compiled", sample_compiled},
};
const size_t corpus_size = sizeof corpus / sizeof *corpus;
