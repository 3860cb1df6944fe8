// Work-item functions.

@
uint get_work_dim(void) { return (uint)__env(0); }
