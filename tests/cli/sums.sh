#!/bin/sh
# A kernel that adds up an array is timed without transfers, so its row must not claim them.
. "$GEMM_SOURCE/tests/support/expect.sh"
need_steps 5

expect_status 0 "$GEMM" run 5 --size 8 --transfers --emulate --csv
cut -d, -f3,22 stdout >types_and_transfers
expect_in types_and_transfers '^f32,1$'
expect_not_in types_and_transfers '^i32,1$'
