#include "core/status.h"

const char *cs_status_text(cs_status status) {
    switch (status) {
    case CS_OK: return "no error";
    case CS_ENOMEM: return "not enough memory";
    case CS_ECANCELLED: return "interrupted";
    case CS_ECALLBACK: return "a callback failed";
    case CS_EDOMAIN: return "an argument is out of range";
    case CS_ENONFINITE: return "an input holds NaN or Inf";
    case CS_EOVERFLOW: return "overflow: the result is too large for a double";
    case CS_ESINGULAR: return "the matrix is singular";
    case CS_ENOTPD: return "the matrix is not positive definite";
    case CS_ENOTSYMMETRIC: return "the matrix is not symmetric";
    case CS_ENOCONVERGE: return "the iteration did not converge";
    case CS_EDIVERGED: return "the iteration diverged";
    case CS_ENOREAL: return "there is no real result";
    case CS_EFORMAT: return "the file is malformed";
    case CS_ESYSTEM: return "a system call failed";
    }
    return "unknown error";
}
