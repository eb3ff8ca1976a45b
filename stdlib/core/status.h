/* What a numerical routine reports. The library never prints, exits or raises. */
#pragma once

typedef enum {
    CS_OK,
    CS_ENOMEM,
    CS_ECANCELLED,
    CS_ECALLBACK,
    CS_EDOMAIN,
    CS_ENONFINITE,
    CS_EOVERFLOW,
    CS_ESINGULAR,
    CS_ENOTPD,
    CS_ENOTSYMMETRIC,
    CS_ENOCONVERGE,
    CS_EDIVERGED,
    CS_ENOREAL,
    CS_EFORMAT,
    CS_ESYSTEM,
} cs_status;

const char *cs_status_text(cs_status status);

/* Whether an iteration failed from this start, so that another start may still succeed. */
static inline bool cs_gave_up(cs_status status) { return status == CS_ENOCONVERGE || status == CS_EOVERFLOW; }

/* Returns the status of `call` from the current function, unless it is CS_OK. */
#define CS_TRY(call)                                                                                         \
    do {                                                                                                     \
        cs_status tried_ = (call);                                                                           \
        if (tried_ != CS_OK) return tried_;                                                                  \
    } while (0)
