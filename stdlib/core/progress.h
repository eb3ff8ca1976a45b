/* How a long computation tells its caller how far it is. */
#pragma once

#include "core/cancel.h"

typedef struct {
    /* `total` is 0 when it is not known. May be null. */
    cs_status (*report)(void *context, double done, double total);
    void *context;
} cs_progress;

/* Also polls for cancellation. Cheap enough to call every few microseconds. */
static inline cs_status cs_report_progress(const cs_progress *progress, double done, double total) {
    CS_TRY(cs_poll_cancel());
    return progress && progress->report ? progress->report(progress->context, done, total) : CS_OK;
}
