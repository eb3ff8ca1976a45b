#pragma once

/* Makes OpenBLAS map its buffers now. Call it before lowering a limit on memory. */
bool vm_reserve_blas_buffers();
