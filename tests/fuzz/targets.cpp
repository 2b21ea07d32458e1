#include "tests/fuzz/targets.hpp"

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>

#include "compiler/compilation.hpp"
#include "module/archive.hpp"
#include "study/inputs/input_files.hpp"
#include "support/memory_file.hpp"
#include "tools/build/header.hpp"
#include "tools/build/manifest.hpp"

namespace kernelc::fuzz {
namespace {

bool is_taken(const std::function<void()>& read) {
  try {
    read();
    return true;
  } catch (const Error& refusal) {
    if (std::string_view(refusal.what()).empty()) throw std::logic_error("a refusal gives no reason");
    return false;
  }
}

void read_all_of(const study::InputValues& values) {
  if (const auto* stored = std::get_if<study::StoredArray>(&values)) std::ignore = stored->load();
}

const Description& model_with_each_kind_of_input() {
  static const Description model = {
      .name = "demo",
      .inputs = {{.name = "k"},
                 {.name = "n", .type = DType::i64},
                 {.name = "on", .type = DType::boolean},
                 {.name = "z", .type = DType::c128},
                 {.name = "m", .type = DType::f32, .shape = {2, 2}},
                 {.name = "r", .kind = InputInfo::Kind::initial_value, .shape = {3}},
                 {.name = "solve.t1", .alias = "t1", .kind = InputInfo::Kind::solve_key},
                 {.name = "table", .kind = InputInfo::Kind::array, .shape = {named_extent(0), 2}}},
      .results = {{.name = "t"}, {.name = "status", .type = DType::u8}},
      .sizes = {"rows"}};
  return model;
}

study::NpyReader npy_in(std::string_view bytes) {
  return {[bytes](std::span<std::byte> buffer) mutable {
            const std::size_t count = std::min(buffer.size(), bytes.size());
            std::ranges::copy(std::as_bytes(std::span(bytes.substr(0, count))), buffer.begin());
            bytes.remove_prefix(count);
            return count;
          },
          "fuzz.npy"};
}

}  // namespace

bool try_dsl(std::string_view bytes) {
  // Every import names this library, so that no file is opened.
  const std::vector<SavedSource::File> files = {
      {"fuzz.dsl", std::string(bytes), decltype(SavedSource::File::imports)(bytes.size() / 8, 1)},
      {"library.dsl", "const g = 9.81; fn twice(x) = 2 * x"}};
  const Precision precision = bytes.size() % 4 == 0 ? Precision::f32 : Precision::f64;
  const Isa isa = bytes.size() % 3 == 0 ? Isa::avx512 : Isa::avx2;
  return is_taken([&] {
    Compilation compilation(files, {.precision = precision, .isa = isa});
    std::ignore = compilation.emit(bytes.size() % 5 < 2 ? Listing::cuda : Listing::cpp);
    std::ignore = compilation.warnings();
  });
}

bool try_csv(std::string_view bytes) {
  const MemoryFile file(bytes);
  const Description& model = model_with_each_kind_of_input();
  const bool has_samples = is_taken([&] {
    const study::ColumnRules rules = {.headings = {{model.inputs[0].name, "Rate (1/s)"}},
                                      .levels = {{model.inputs[1].name, {"0", "1", "male"}}},
                                      .labels = {"id", "note"}};
    const study::Table table =
        study::read_input_file(file.unique_path(), model,
                               bytes.size() % 4 == 0 ? rules : study::ColumnRules(), [](std::string_view) {});
    for (const study::GivenInput& input : table.inputs) read_all_of(input.values);
    for (const study::Label& label : table.labels) std::ignore = label.rows.load();
  });
  const InputInfo& input = model.inputs[bytes.size() % model.inputs.size()];
  return is_taken([&] { std::ignore = study::read_table_file(file.unique_path(), input).load(); }) ||
         has_samples;
}

bool try_npy(std::string_view bytes) {
  for (const InputInfo& input : model_with_each_kind_of_input().inputs)
    is_taken([&] { read_all_of(study::values_for(input, npy_in(bytes))); });
  return is_taken([&] { std::ignore = npy_in(bytes).read(); });
}

bool try_description(std::string_view bytes) {
  is_taken([&] { std::ignore = decode_model(bytes, "it"); });
  // No mutation would get past the checksum.
  if (const nlohmann::json content = nlohmann::json::parse(bytes, nullptr, false); !content.is_discarded())
    is_taken([&] { std::ignore = decode_model(archive::seal(content), "it"); });
  return is_taken([&] {
    const Description description = parse_description(bytes);
    std::ignore = tools::render_header(description.name, "symbol", description);
    std::ignore = tools::render_manifest({}, description);
    if (to_json(parse_description(to_json(description))) != to_json(description))
      throw std::logic_error("a description changes when it is written and read");
  });
}

}  // namespace kernelc::fuzz
