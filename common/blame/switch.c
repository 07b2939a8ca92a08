/* Loaded before OpenVINO, this stands in for the two functions through which it runs every pass.
 * It prints each pass as it begins and ends, and skips those that LAYERCHECK_SKIP names.
 * It needs no header of OpenVINO's, and goes by the Itanium C++ ABI. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APPLY "_ZN2ov4pass11MatcherPass5applyESt10shared_ptrINS_4NodeEE"
#define RUN_PASS "_ZN2ov4pass7Manager8run_passERKSt10shared_ptrINS0_8PassBaseEERKS2_INS_5ModelEE"

typedef bool (*Step)(void *, void *, void *, bool);

/* An object starts with its table of methods. Just before that lies its type, with a name. */
static const char *class_of(void *object) { return (*(const char ****)object)[-1][1]; }

static Step original(const char *symbol, void *caller) {
    Dl_info library;
    dladdr(caller, &library);
    return (Step)dlsym(dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD), symbol);
}

static bool run(const char *kind, void *pass, Step step, void *a, void *b, void *c, bool d) {
    const char *skipped = getenv("LAYERCHECK_SKIP"), *name = class_of(pass);
    if (!skipped) return step(a, b, c, d);
    dprintf(1, "\nlayercheck began %s %s\n", kind, name);
    bool changed = !strstr(skipped, name) && step(a, b, c, d);
    dprintf(1, "\nlayercheck %s %s %s\n", changed ? "changed" : "ended", kind, name);
    return changed;
}

#define STAND_IN(function, symbol, kind, pass)                       \
    bool function(void *, void *, void *, bool) __asm__(symbol);     \
    bool function(void *a, void *b, void *c, bool d) {               \
        static Step step;                                            \
        if (!step) step = original(symbol, __builtin_return_address(0)); \
        return run(kind, pass, step, a, b, c, d);                    \
    }

STAND_IN(apply, APPLY, "matcher", a)
STAND_IN(run_pass, RUN_PASS, "pass", *(void **)b)
STAND_IN(run_pass_of_2024, RUN_PASS "b", "pass", *(void **)b)
