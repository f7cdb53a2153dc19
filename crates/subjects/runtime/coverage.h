/* Comes before every C file of a guided build, and counts its blocks for the engine.
 * Nothing here needs a library, as build scripts link small programs with the same flags. */
#ifndef __ASSEMBLER__
#ifdef __cplusplus
extern "C" {
#endif

/* The size is that of `C_BLOCKS` in the engine. */
extern unsigned char __wrap_c_blocks[8192] __attribute__((weak, visibility("default")));

#ifdef __clang__
#define DISSENT_UNCOUNTED no_sanitize("coverage")
#else
#define DISSENT_UNCOUNTED no_sanitize_coverage
#endif

void __sanitizer_cov_trace_pc(void) __attribute__((weak, noinline, visibility("hidden"), DISSENT_UNCOUNTED));

void __sanitizer_cov_trace_pc(void) {
    __UINTPTR_TYPE__ caller = (__UINTPTR_TYPE__)__builtin_return_address(0);
    /* An offset within the library is the same wherever that is loaded. */
    unsigned offset = (unsigned)(caller - (__UINTPTR_TYPE__)&__sanitizer_cov_trace_pc);
    if (__wrap_c_blocks) {
        __wrap_c_blocks[(offset * 2654435761u) >> 19]++;
    }
}

#ifdef __cplusplus
}
#endif
#endif
