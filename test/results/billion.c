/* On arm64, a billion instructions beyond those of an empty program. */
int main(void)
{
#ifdef __aarch64__
    long rounds = 500000000;
    __asm__ volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(rounds)::"cc");
#endif
    return 0;
}
