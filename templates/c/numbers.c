/* Faults of arithmetic functions. */
#include "helpers.h"

void bist_outside_domain(int arguments, double x, double y) {
    if (arguments == 1)
        bist_report(BIST_RULE_MATH_DOMAIN, bist_current_call(), NULL, "%s is not defined for %g, the value of '%s'", bist_callee(), x, bist_argument_text(0));
    else
        bist_report(BIST_RULE_MATH_DOMAIN, bist_current_call(), NULL, "%s is not defined for %g and %g, the values of '%s' and '%s'", bist_callee(), x, y,
                    bist_argument_text(0), bist_argument_text(1));
}

void bist_no_opposite(intmax_t x) {
    bist_report(BIST_RULE_SIGNED_OVERFLOW, bist_current_call(), NULL, "%s overflows: '%s' is %jd, whose opposite does not fit", bist_callee(),
                bist_argument_text(0), x);
}

void bist_no_quotient(intmax_t x, intmax_t y) {
    if (y)
        bist_report(BIST_RULE_SIGNED_OVERFLOW, bist_current_call(), NULL, "%s overflows: %jd / %jd does not fit", bist_callee(), x, y);
    else
        bist_report(BIST_RULE_DIVIDE_BY_ZERO, bist_current_call(), NULL, "%s divides by '%s', which is zero", bist_callee(), bist_argument_text(1));
    bist_stop();
}
