// @options -cl-std=CL3.0
#include "check.h"

atomic_long whole;
atomic_float single;
atomic_double wide;
atomic_half halves[2];
atomic_flag lock = ATOMIC_FLAG_INIT;

TEST(integers)
{
    atomic_init(&whole, 1L << 40);
    CHECK(atomic_fetch_sub(&whole, 1) == 1L << 40 && atomic_load(&whole) == (1L << 40) - 1);
    CHECK(atomic_fetch_min_explicit(&whole, -2, memory_order_relaxed, memory_scope_work_group) > 0);
    long expected = 0;
    CHECK(!atomic_compare_exchange_strong(&whole, &expected, 5) && expected == -2);
    CHECK(atomic_compare_exchange_weak_explicit(&whole, &expected, 5, memory_order_acq_rel, memory_order_acquire, memory_scope_all_devices));
    for (memory_order order = ZERO; order <= memory_order_seq_cst; order += memory_order_seq_cst) {
        atomic_store_explicit(&whole, order, order);
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, order, memory_scope_device);
        CHECK(atomic_load_explicit(&whole, order) == order);
    }
    CHECK(!atomic_flag_test_and_set(&lock) && atomic_flag_test_and_set(&lock));
    atomic_flag_clear(&lock);
    CHECK(!atomic_flag_test_and_set_explicit(&lock, memory_order_acquire));
}

TEST(floats)
{
    atomic_store(&single, NAN);
    CHECK(isnan(atomic_fetch_min(&single, 2.5f)) && atomic_fetch_max(&single, NAN) == 2.5f);
    CHECK(atomic_fetch_min(&single, -1) == 2.5f && atomic_fetch_sub(&single, 0.5f) == -1 && atomic_exchange(&single, 0) == -1.5f);
    CHECK(atomic_fetch_add(&wide, 0x1p-60) == 0 && atomic_fetch_max(&wide, -1) == 0x1p-60 && wide == 0x1p-60);
    atomic_store(halves, 3);
    CHECK(atomic_fetch_add(halves + 1, 2048) == 0 && atomic_fetch_add(halves + 1, 3) == 2048 && atomic_load(halves + 1) == 2052);
    CHECK(atomic_exchange(halves, -1) == 3 && atomic_fetch_max(halves, -0.5h) == -1 && halves[0] == -0.5h && halves[1] == 2052);
}
