// Prints the accuracy and speed of a `kernelc run examples/kepler.dsl`, from the files that it wrote.

#include <fmt/format.h>
#include <zip.h>

#include <cstdio>
#include <exception>
#include <fstream>
#include <memory>
#include <nlohmann/json.hpp>
#include <vector>

#include "bench/ensemble_accuracy.hpp"
#include "support/error.hpp"

namespace kernelc::bench {
namespace {

std::string read_member(const std::string& archive_path, const std::string& name) {
  const std::unique_ptr<zip_t, void (*)(zip_t*)> archive(zip_open(archive_path.c_str(), ZIP_RDONLY, nullptr),
                                                         zip_discard);
  zip_stat_t member;
  if (archive && zip_stat(archive.get(), name.c_str(), 0, &member) == 0) {
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
        zip_fopen_index(archive.get(), member.index, 0), zip_fclose);
    std::string bytes(member.size, '\0');
    if (file && zip_fread(file.get(), bytes.data(), bytes.size()) == std::ssize(bytes)) return bytes;
  }
  throw Error(fmt::format("cannot read {} from {}", name, archive_path));
}

/// The elements of an array in an .npz file, which must be of the given NumPy type.
template <class Element>
std::vector<Element> read_column(const std::string& archive_path, const std::string& name,
                                 std::string_view type) {
  const std::string npy = read_member(archive_path, name + ".npy");
  // The header is one line of text.
  const std::size_t header_end = npy.find('\n', npy.find('{'));
  if (header_end == std::string::npos || npy.find(type) > header_end) {
    throw Error(fmt::format("`{}` in {} is not an array of {}", name, archive_path, type));
  }
  const std::string_view data = std::string_view(npy).substr(header_end + 1);
  std::vector<Element> elements(data.size() / sizeof(Element));
  data.copy(reinterpret_cast<char*>(elements.data()), elements.size() * sizeof(Element));
  return elements;
}

void print_accuracy(const std::string& results) {
  const auto e = read_column<double>(results, "e", "<f8");
  const auto angle = read_column<double>(results, "angle", "<f8");
  const auto r = read_column<double>(results, "r", "<f8");
  const auto accepted = read_column<std::int64_t>(results, "accepted", "<i8");
  const kepler::Accuracy accuracy = kepler::check_accuracy({e, angle, r, accepted});
  fmt::print(
      "accuracy  {} orbits end at most {:.2e} from the analytic ones; the worst uses {:.1f}% of its bound\n",
      e.size(), accuracy.largest_error, 100 * accuracy.largest_share_of_bound);
}

void print_speed(const std::string& report_path) {
  const auto report = nlohmann::json::parse(std::ifstream(report_path));
  const double seconds = report.at("seconds").at("run");
  fmt::print("speed     {:.2f} s with {} thread(s): {:.2f} us an orbit, {:.1f} million steps a second\n",
             seconds, report.at("threads").get<int>(), 1e6 * seconds / report.at("samples").get<double>(),
             1e-6 * report.at("steps").get<double>() / seconds);
  fmt::print("compile   {:.1f} ms (cache {})\n", 1e3 * report.at("seconds").at("compile").get<double>(),
             report.at("cache").get<std::string>());
}

}  // namespace
}  // namespace kernelc::bench

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::fputs("usage: kepler_report RESULTS.npz REPORT.json\n", stderr);
    return 2;
  }
  kernelc::bench::print_accuracy(argv[1]);
  kernelc::bench::print_speed(argv[2]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "kepler_report: %s\n", error.what());
  return 1;
}
