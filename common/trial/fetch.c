// C on its way back to the user.
#include "backend/workspace.h"
#include "trial/stages.h"

#include <stdlib.h>

static bool was_integers(const operand *x, matrix own)
{
    return x->whole_numbers && (!own.data || is_integer_type(own.type));
}

static gemm_type fetched_type(const trial_request *request, const inputs *in)
{
    const bool integers = was_integers(&in->a, request->own_a) && was_integers(&in->b, request->own_b);
    if (is_integer_type(request->out_type))
        return integers ? request->out_type : TYPE_F32;
    return request->out_type == TYPE_F16 ? TYPE_F16 : TYPE_F32;
}

/// C as a dense row-major matrix of `type`. It is a copy only if C is not that already.
static matrix dense_c(const trial_request *request, const inputs *in, gemm_type type)
{
    const matrix c = in->c.view;
    if (c.type == type && c.layout == ROW_MAJOR && c.ld == c.cols)
        return c;
    cast_pass cast = {.to = new_matrix(type, c.rows, c.cols, ROW_MAJOR), .from = c, .gain = 1};
    if (is_integer_type(c.type) && type == TYPE_F32) {  // floats went in, so scale the result back
        cast.row_factors = in->a.scales;
        cast.col_factors = in->b.scales;
        cast.gain = isnan(request->alpha) ? 1.0 / in->alpha : 1;
    }
    active_machine()->run_pass(&(pass){PASS_CAST, element_count(c), .cast = cast});
    finish_or_fail();
    return cast.to;
}

matrix fetch_c(const trial_request *request, const inputs *in)
{
    const int mark = memory_mark();
    const matrix dense = dense_c(request, in, fetched_type(request, in));
    matrix fetched = dense;
    fetched.data = malloc(span_bytes(dense));
    if (!fetched.data)
        abandon_trial(TRIAL_REFUSED, "out of host memory for the %d x %d result", dense.rows, dense.cols);
    active_machine()->download(fetched.data, dense.data, span_bytes(dense));
    release_memory_to(mark);
    return fetched;
}
