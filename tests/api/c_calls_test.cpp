#include "tests/api/fixtures.hpp"

namespace kernelc::testing {
namespace {

struct CModel {
  CModel() {
    const kernelc_options options = {.cache_folder = ""};
    check(kernelc_compile(decay_source, &options, &model));
  }
  ~CModel() { kernelc_model_free(model); }
  CModel(const CModel&) = delete;
  CModel& operator=(const CModel&) = delete;

  void refuses(const kernelc_request& request, const char* reason) const {
    kernelc_report* report = nullptr;
    CHECK_THROWS_WITH_AS(check(kernelc_run(model, &request, &report)), Contains(reason), Error);
    CHECK(report == nullptr);
  }
  void refuses_input(const kernelc_input& input, const char* reason) const {
    refuses({.inputs = &input, .input_count = 1}, reason);
  }

  kernelc_model* model = nullptr;
};

}  // namespace

// Programs that were built against an earlier release depend on these.
TEST_CASE("the structures keep their layout") {
  CHECK(sizeof(kernelc_input) == 120);
  CHECK(sizeof(kernelc_result) == 112);
  CHECK(sizeof(kernelc_variable) == 128);
  CHECK(sizeof(kernelc_options) == 112);
  CHECK(sizeof(kernelc_request) == 184);
  CHECK(offsetof(kernelc_request, context) == 112);
  CHECK(offsetof(kernelc_description, result_count) == 72);
  CHECK(offsetof(kernelc_report, seconds) == 216);
}

TEST_CASE("the statuses have their names") {
  CHECK(kernelc_status_name(KERNELC_STATUS_OK) == std::string_view("ok"));
  CHECK(kernelc_status_name(KERNELC_STATUS_NON_FINITE) == std::string_view("non_finite"));
  CHECK(kernelc_status_name(static_cast<int>(Status::invalid)) == std::string_view("invalid"));
  CHECK(kernelc_status_name(KERNELC_STATUS_INVALID + 1) == nullptr);
}

TEST_CASE("a request can be looked at without running it") {
  const std::vector<double> zeros(3);
  const Request request = {.inputs = {{"k", zeros}}, .keep = {{"x"}}};
  const Results outline = decay().outline(request);
  CHECK(outline.samples() == 3);
  CHECK(outline["x"].shape == Shape{3});
  CHECK(outline["x"].data == nullptr);
  CHECK_THROWS_WITH_AS(std::ignore = decay().outline({.inputs = {{"kk", 1}}}), Contains("no input `kk`"),
                       Error);
  CHECK_THROWS_WITH_AS(decay().compile_vjp(request, {"status"}), Contains("has no gradient"), Error);
  CHECK(decay().may_draw());
  CHECK(!decay().may_draw(request));
}

TEST_CASE_FIXTURE(CModel, "a structure that is filled wrongly is an error") {
  const double k[2] = {1, 2};
  refuses_input({.data = k, .type = KERNELC_F64}, "name of an array is null");
  refuses_input({.name = "k", .data = k}, "no valid type");
  refuses_input({.name = "k", .type = KERNELC_F64}, "no data");
  refuses_input({.name = "k", .data = k, .type = KERNELC_F64, .shape = {2}}, "more extents than its rank");
  refuses_input({.name = "k", .data = k, .type = KERNELC_F64, .rank = 9}, "rank of 9");
  refuses_input({.name = "k", .data = k, .type = KERNELC_F64, .rank = 1, .shape = {-2}}, "cannot have shape");
  refuses_input({.name = "k", .data = k, .type = KERNELC_F64, .rank = 1, .shape = {INT64_MAX}},
                "cannot have shape");
  refuses({.input_count = 1}, "`inputs` is null");
  refuses({.samples = -1}, "negative");
  refuses({.samples = INT64_MAX / 2}, "not enough memory");
  refuses({.threads = -1}, "threads");
  refuses({.device = 3}, "no device 3");
  refuses({.mode = 5}, "no mode 5");
  refuses({.sampling = 4}, "no sampling 4");
  refuses({.reserved = {0, 1}}, "`reserved` is not zero");
}

TEST_CASE_FIXTURE(CModel, "null is the default where there is one, and otherwise an error") {
  kernelc_report* report = nullptr;
  check(kernelc_run(model, nullptr, &report));
  CHECK(report->samples == 1);
  kernelc_report_free(report);
  kernelc_model* other = nullptr;
  CHECK_THROWS_AS(check(kernelc_run(nullptr, nullptr, &report)), Error);
  CHECK_THROWS_AS(check(kernelc_run(model, nullptr, nullptr)), Error);
  CHECK_THROWS_AS(check(kernelc_load(nullptr, nullptr, &other)), Error);
  CHECK_THROWS_AS(check(kernelc_run_prepared(nullptr)), Error);
  kernelc_report_free(nullptr);
  kernelc_prepared_free(nullptr);
  kernelc_error_free(nullptr);
}

}  // namespace kernelc::testing
