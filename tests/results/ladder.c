/// \file
/// The ladder's table: its arithmetic, what it says of recorded figures, and that it fits the terminal.
#include "charts/sheet.h"
#include "results/csv.h"
#include "results/views.h"
#include "support/expect.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define HEADER                                                                                               \
    "step,builds_on,kernel,type,m,n,k,device,status,median_ms,tflops,baseline,vs_baseline,rel_error,note\n"

/// Made-up figures, chosen so that each ratio is told apart from the others.
static const char RECORDED[] =
    HEADER "01_cpu_naive,,ijk,f32,512,512,512,Xeon,pass,1,0.002,OpenBLAS,0.01,4e-7\n"
           "03_cuda_naive,01_cpu_naive,rows,f32,4096,4096,4096,H100,pass,1,6,SGEMM,0.12,1e-6\n"
           "18_fp32_tensor_cores,03_cuda_naive,halves,f32,4096,4096,4096,H100,pass,1,1500,"
           "SGEMM,4.25,2e-7\n";
static const char LIVE[] =
    HEADER "01_cpu_naive,,ijk,f32,512,512,512,EPYC,pass,1,0.001,OpenBLAS,0.02,4e-7\n"
           "02_cpu_blocked,01_cpu_naive,threads,f32,64,64,65536,EPYC,pass,1,0.25,OpenBLAS,0.9,4e-7\n"
           "03_cuda_naive,01_cpu_naive,rows,f32,9,9,9,emulator,pass,,,,,3e-7\n"
           "15_hopper_wgmma,03_cuda_naive,wgmma,bf16,9,9,9,emulator,skip,,,,,,needs sm_90\n"
           "18_fp32_tensor_cores,03_cuda_naive,halves,f32,9,9,9,emulator,pass,,,,,5e-8\n";

/// Step 01 has several rows, of which the first has no time, and step 03 ran on two cards.
static const char MIXED[] = HEADER "01_cpu_naive,,kji,f32,9,9,9,EPYC,fail,,\n"
                                   "01_cpu_naive,,ijk,f32,9,9,9,EPYC,pass,1,1\n"
                                   "01_cpu_naive,,ikj,f32,9,9,9,EPYC,pass,1,2\n"
                                   "03_cuda_naive,01_cpu_naive,rows,f32,9,9,9,T4,pass,1,10\n"
                                   "03_cuda_naive,01_cpu_naive,rows,f32,9,9,9,H100,pass,1,100\n"
                                   "04_shared_tiling,03_cuda_naive,tiled,f32,9,9,9,H100,pass,1,700\n"
                                   "04_shared_tiling,03_cuda_naive,tiled,f32,9,9,9,A100,pass,1,300\n";

static result_list rows_of(const char *csv)
{
    result_list rows = {0};
    message why;
    EXPECT(parse_results(csv, strlen(csv), "rows", &rows, &why));
    return rows;
}

static const char *table_of(const char *csv, const char *columns)
{
    static char text[8192];
    const result_list live = rows_of(csv), recorded = rows_of(RECORDED);
    setenv("COLUMNS", columns, true);
    FILE *file = tmpfile();
    dup2(fileno(file), STDOUT_FILENO);
    print_ladder(live, recorded);
    fflush(stdout);
    rewind(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    free(live.rows);
    free(recorded.rows);
    return text;
}

static void test_table(const char *columns)
{
    static const char *const PARTS[] = {
        "250×",                        // live over live
        "3,000×",         "750,000×",  // recorded over recorded, never over the live step 01
        "*1,500 █",       "4.25×",       "5.0e-8",           "at 512³",
        "at 64×64×65536", "needs sm_90", "Recorded on H100", "4096³"};
    const char *text = table_of(LIVE, columns);
    for (size_t i = 0; i < sizeof PARTS / sizeof PARTS[0]; i++)
        EXPECT_CONTAINS(text, PARTS[i]);
    EXPECT(!strstr(text, "*0.") && !strstr(text, "\033") && !strstr(text, " \n"));
    char *copy = strdup(text), *rest = copy;
    for (const char *line = NULL; (line = strsep(&rest, "\n"));)
        EXPECT_THAT(text_width(line) <= strtol(columns, NULL, 10), "too wide for %s:\n%s", columns, line);
    free(copy);
}

static void test_table_and_charts_agree(void)
{
    enum { TILED_ON_H100 = 5, TILED_ON_A100 };
    const result_list rows = rows_of(MIXED);
    sheet charted = sheet_of_results(rows);
    EXPECT_EQUAL(cell_number(&charted, TILED_ON_H100, "speedup"), 700);
    EXPECT_EQUAL(cell_number(&charted, TILED_ON_H100, "gain"), 7);
    EXPECT(isnan(cell_number(&charted, TILED_ON_A100, "gain")));
    free_sheet(&charted);
    free(rows.rows);

    const char *text = table_of(MIXED, "110");
    EXPECT_CONTAINS(text, "700×");
    EXPECT_CONTAINS(text, "7.00× 03");
    EXPECT(!strstr(text, "30.0× 03") && !strstr(text, "3.00× 03"));
}

int main(void)
{
    test_table_and_charts_agree();
    test_table("80");
    test_table("110");
    EXPECT_CONTAINS(table_of(LIVE, "110"), "250× 01");
    EXPECT_CONTAINS(table_of(LIVE, "110"), "250× 03");
    EXPECT(strcmp(figure_text(999.7).text, "1,000") == 0 && strcmp(figure_text(99.96).text, "100") == 0);
    EXPECT(strcmp(error_text(1.26e-12).text, "1.3e-12") == 0);
    return test_status();
}
