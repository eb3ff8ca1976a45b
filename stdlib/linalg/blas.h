/* The state of the BLAS library itself. */
#pragma once

/* OpenBLAS gives different bits for different thread counts, so reproducible runs set one thread. */
void cs_blas_set_threads(int count);
int cs_blas_threads();

/* The kernel that OpenBLAS chose for this CPU, and its version and build options. */
const char *cs_blas_kernel();
const char *cs_blas_config();
