/* The probes, the records of calls, and the checks that lead to the slow path, in plain C. */
#ifndef BIST_TRAP

#define BIST_TRAP(site, first, second) bist_slow_path(BIST_SITE(site), (bist_word)(first), (bist_word)(second))
#define BIST_STOP(site, first, second) (BIST_TRAP(site, first, second), __builtin_unreachable())
#define BIST_ASK(answer, site, first, second) answer = BIST_TRAP(site, first, second)

#define BIST_RAISE BIST_PLAINLY_RAISE
#define BIST_RAISE_ONCE BIST_PLAINLY_RAISE_ONCE

/* The depth goes first, so that a signal handler cannot overwrite the site. */
#define BIST_CALL(site) (bist_calls.depth = bist_depth, BIST_CALL_TO(bist_depth) = BIST_SITE(site))

#define BIST_AHEAD(vetting, p, lv, site) \
    BIST_##vetting; BIST_IF(BIST_LAST_OFFSET(p, lv) >= bist_ahead[0][BIST_REACH_OF(p)].count, site, p, BIST_LAST_OFFSET(p, lv))
#define BIST_AHEAD_IN(vetting, p, i, site) BIST_##vetting; BIST_AHEAD(SOUND(), p, p[i], site)
#define BIST_BEHIND(p, lv, site) BIST_IF(-BIST_LAST_OFFSET(p, lv) > bist_behind[BIST_REACH_OF(p)].count, site, p, BIST_LAST_OFFSET(p, lv))
/* A pointer may leave its object, but not be followed there. Until it is set anew, `stray` holds where it came from. */
#define BIST_LEAP(p, from, stray, way, site)                                                               \
    if (BIST_RARELY(BIST_LENGTH_##way(p, from) > bist_ahead[BIST_ROW_##way][BIST_REACH_OF(from)].count) && \
        BIST_TRAP(site, from, (bist_word)p - from))                                                        \
    stray = stray ? stray : from

#define BIST_EXPOSE(function, p, site) if (BIST_UNCHECKED(function)) BIST_TRAP(site, p, sizeof *p)

#define BIST_FOLLOW(p, site, null_site) BIST_POINTER_SET(p, site); BIST_NULL(p, null_site)
#define BIST_FOLLOW_LOADED(p, lv, site, null_site) BIST_USE(POINTER, AT(lv), site); BIST_NULL(p, null_site)
#define BIST_POINTER_SET(p, site) BIST_SET((bist_word)p == BIST_UNSET_POINTER, site)

#define BIST_LAST_IN(at) BIST_LAST(BIST_LV_##at)
#define BIST_IS_MARKER(at) BIST_RARELY(BIST_LAST_IN(at) >> 1 == BIST_GUARD_BYTE >> 1)
#define BIST_IF_AT(condition, at, site) BIST_IF(condition, site, &BIST_LV_##at, sizeof BIST_LV_##at)
#define BIST_GUARDED(at, site) BIST_IF_AT(BIST_LAST_IN(at) == BIST_GUARD_BYTE, at, site)
#define BIST_GUARDED_WHOLE(lv, site) BIST_IF_AT(BIST_LAST(lv) == BIST_GUARD_BYTE || BIST_BYTE(&lv, 0) == BIST_GUARD_BYTE, AT(lv), site)
#define BIST_WRITABLE(at, site) \
    BIST_IF_AT((bist_word)&BIST_LV_##at - bist_read_only_start < bist_read_only_size || BIST_LAST_IN(at) == BIST_GUARD_BYTE, at, site)
#define BIST_USE(form, at, site) BIST_IF_AT(BIST_IS_MARKER(at), at, site)
#define BIST_READ(form, at, site) BIST_GUARDED(at, site)
#define BIST_USE_OFFERED BIST_USE
#define BIST_COPY(form, at, unset, site) if (BIST_IS_MARKER(at)) BIST_ASK(unset, site, &BIST_LV_##at, sizeof BIST_LV_##at)
#define BIST_STORED(form, at, unset, site) BIST_IF(BIST_LAST_IN(at) == BIST_UNSET_BYTE, site, &BIST_LV_##at, unset)
#define BIST_COPIED(lv, has_marker, origin, site) BIST_IF(has_marker, site, &lv, origin)

#endif
