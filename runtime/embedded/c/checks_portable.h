/* The checks that lead to the slow path, in plain C. */
#ifndef BIST_TRAP

#define BIST_TRAP(site, first, second) bist_slow_path(BIST_SITE(site), (bist_word)(first), (bist_word)(second))
#define BIST_STOP(site, first, second) (BIST_TRAP(site, first, second), __builtin_unreachable())
#define BIST_ASK(answer, site, first, second) answer = BIST_TRAP(site, first, second)

#define BIST_AHEAD(p, lv, site) BIST_IF(BIST_LAST_OFFSET(p, lv) >= bist_ahead[BIST_REACH_OF(p)].bytes, site, p, BIST_LAST_OFFSET(p, lv))
#define BIST_BEHIND(p, lv, site) BIST_IF(-BIST_LAST_OFFSET(p, lv) > bist_behind[BIST_REACH_OF(p)].bytes, site, p, BIST_LAST_OFFSET(p, lv))
/* A pointer may leave its object, but not be followed there. Until it is set anew, `stray` holds where it came from. */
#define BIST_LEAP(p, from, stray, sign, reaches, site)                                                                            \
    if (BIST_RARELY(sign((bist_word)p - from) > reaches[BIST_REACH_OF(from)].bytes) && BIST_TRAP(site, from, (bist_word)p - from)) \
    stray = stray ? stray : from

#define BIST_NULL_AHEAD BIST_NULL
#define BIST_FOLLOW(p, site, null_site) BIST_POINTER_SET(p, site); BIST_NULL(p, null_site)
#define BIST_FOLLOW_LOADED(p, lv, site, null_site) BIST_USE(POINTER, lv, site); BIST_NULL(p, null_site)
#define BIST_POINTER_SET(p, site) BIST_SET((bist_word)p == BIST_UNSET_POINTER, site)

#define BIST_IS_MARKER(lv) BIST_RARELY(BIST_LAST(lv) >> 1 == BIST_GUARD_BYTE >> 1)
#define BIST_GUARDED(lv, site) BIST_IF(BIST_LAST(lv) == BIST_GUARD_BYTE, site, &lv, sizeof lv)
#define BIST_GUARDED_WHOLE(lv, site) BIST_IF(BIST_LAST(lv) == BIST_GUARD_BYTE || BIST_BYTE(&lv, 0) == BIST_GUARD_BYTE, site, &lv, sizeof lv)
#define BIST_WRITABLE(lv, site) \
    BIST_IF((bist_word)&lv - bist_read_only_start < bist_read_only_size || BIST_LAST(lv) == BIST_GUARD_BYTE, site, &lv, sizeof lv)
#define BIST_USE(form, lv, site) if (BIST_IS_MARKER(lv)) BIST_TRAP(site, &lv, sizeof lv)
#define BIST_READ(form, lv, site) BIST_GUARDED(lv, site)
#define BIST_USE_OFFERED BIST_USE
#define BIST_COPY(form, lv, unset, site) if (BIST_IS_MARKER(lv)) BIST_ASK(unset, site, &lv, sizeof lv)
#define BIST_STORED(form, lv, unset, site) BIST_IF(BIST_LAST(lv) == BIST_UNSET_BYTE, site, &lv, unset)
#define BIST_COPIED(lv, has_marker, origin, site) BIST_IF(has_marker, site, &lv, origin)

#endif
