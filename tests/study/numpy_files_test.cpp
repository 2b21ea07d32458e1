#include <fmt/format.h>
#include <zip.h>

#include <cmath>
#include <map>

#include "study/files/npy.hpp"
#include "study/files/npz_reader.hpp"
#include "study/files/npz_writer.hpp"
#include "tests/study/expectations.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::study {
namespace {

using namespace testing;
using namespace std::string_literals;

std::string npy(std::string_view type, std::string_view shape, const std::string& data,
                std::string_view fortran_order = "False") {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n", type, fortran_order, shape);
  return "\x93NUMPY\x01\x00"s + static_cast<char>(header.size()) + '\0' + header + data;
}

Array read(const std::string& bytes) {
  const ScratchFolder folder;
  return NpyReader(folder.write("x.npy", bytes)).read();
}

void write_deflated(const std::filesystem::path& path, const std::map<std::string, std::string>& members) {
  zip_t* archive = zip_open(path.c_str(), ZIP_CREATE, nullptr);
  for (const auto& [name, bytes] : members) {
    const zip_int64_t index =
        zip_file_add(archive, name.c_str(), zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0);
    REQUIRE(zip_set_file_compression(archive, index, ZIP_CM_DEFLATE, 9) == 0);
  }
  REQUIRE(zip_close(archive) == 0);
}

void save(const std::filesystem::path& path, const std::vector<NamedArray>& arrays) {
  AtomicFile file(path);
  write_npz(file, arrays);
  file.commit();
}

TEST_CASE("every numeric type is read exactly, in either byte order") {
  CHECK(reals(read(npy("|b1", "(3,)", "\x00\x01\x02"s))) == Reals{0, 1, 1});
  CHECK(ints(read(npy("|i1", "(2,)", "\xFF\x7F"))) == Ints{-1, 127});
  CHECK(ints(read(npy("|u1", "()", "\xFF"))) == Ints{255});
  CHECK(ints(read(npy("<i2", "()", "\xFE\xFF"))) == Ints{-2});
  CHECK(ints(read(npy(">i4", "()", "\xFF\xFF\xFF\xFE"))) == Ints{-2});
  CHECK(ints(read(npy("<u4", "()", "\xFF\xFF\xFF\xFF"))) == Ints{4294967295});
  CHECK(ints(read(npy(">u8", "()", "\x00\x20\x00\x00\x00\x00\x00\x01"s))) == Ints{9007199254740993});
  CHECK(reals(read(npy(">f4", "()", "\x3F\xC0\x00\x00"s))) == Reals{1.5});
  CHECK(reals(read(npy(">f8", "()", "\xC0\x04\x00\x00\x00\x00\x00\x00"s))) == Reals{-2.5});
  CHECK(reals(read(npy(">f2", "(4,)", "\xC0\x00\x7B\xFF\x00\x01\x7C\x00"s))) ==
        Reals{-2, 65504, 0x1p-24, INFINITY});
}

TEST_CASE("Fortran order is turned into rows") {
  std::string data;
  for (char k = 0; k < 4; ++k) {
    for (char j = 0; j < 3; ++j) {
      for (char i = 0; i < 2; ++i) data += static_cast<char>(12 * i + 4 * j + k);
    }
  }
  const Array array = read(npy("|i1", "(2, 3, 4)", data, "True"));
  CHECK(array.shape() == Shape{2, 3, 4});
  CHECK(std::ranges::is_sorted(ints(array)));
  CHECK(ints(array).back() == 23);
}

TEST_CASE("complex numbers are read in either byte order and either layout") {
  const std::string one = "\x3F\x80\x00\x00"s;
  const std::string two = "\x40\x00\x00\x00"s;
  const std::string zero(4, '\0');
  CHECK(complexes(read(npy(">c8", "(2, 2)", one + two + two + one + zero + one + two + zero, "True"))) ==
        Complexes{{1, 2}, {0, 1}, {2, 1}, {2, 0}});
  CHECK(complexes(read(npy(">c16", "()", zero + zero + two + zero))) == Complexes{{0, 2}});

  const Array written = make_array(DType::c128, {2}, Complexes{{0.1, -3}, {1e300, 5}});
  const std::string data(reinterpret_cast<const char*>(written.bytes().data()), written.bytes().size());
  CHECK(complexes(read(npy_header(written.type(), written.shape()) + data)) == complexes(written));
}

TEST_CASE("a .npy that cannot be read rightly is refused, by name") {
  const auto refusal_of = [](const std::string& bytes) { return refusal([&] { return read(bytes); }); };
  check_mentions(refusal_of("k\n1\n2\n3\n"), "x.npy: this is not in NumPy's");
  check_mentions(refusal_of(npy("<M8[s]", "()", "")), "`<M8[s]` cannot be read");
  check_mentions(refusal_of(npy("|O", "()", "")), "`|O` cannot be read");
  check_mentions(refusal_of(npy("<u8", "()", std::string(8, '\xFF'))), "its value is 18446744073709551615");
  check_mentions(refusal_of(npy("<f8", "(-1,)", "")), "header");
  check_mentions(refusal_of(npy("<f8", "(4294967296, 4294967296)", "")), "header");
  check_mentions(refusal_of(npy("<f8", "(4294967296, 16777216)", "")), "x.npy: not enough memory");
  const std::string whole = npy("<i2", "(2,)", "abcd");
  check_mentions(refusal_of(whole + "e"), "more data");
  for (std::size_t length = 0; length < whole.size(); ++length) {
    check_mentions(refusal_of(whole.substr(0, length)), "cut short");
  }
}

TEST_CASE("the header is the one that NumPy writes") {
  std::string expected =
      "\x93NUMPY\x01\x00\x76\x00{'descr': '|u1', 'fortran_order': False, 'shape': (5,), }"s;
  expected.resize(127, ' ');
  CHECK(npy_header(DType::u8, {5}) == expected + '\n');
}

TEST_CASE("a compressed archive is read, whatever its other members hold") {
  const ScratchFolder folder;
  write_deflated(folder.path() / "x.npz", {{"k.npy", npy("|i1", "(20000,)", std::string(20000, 7))},
                                           {"notes.npy", npy("<U1", "()", "")}});
  const NpzReader archive(folder.path() / "x.npz");
  REQUIRE(archive.names() == Names{"k", "notes"});
  CHECK(ints(archive.open(0).read()) == Ints(20000, 7));
  check_mentions(refusal([&] { return archive.open(1).read(); }), "x.npz: array `notes`");
}

TEST_CASE("a written archive") {
  const ScratchFolder folder;
  const std::filesystem::path path = folder.path() / "x.npz";
  std::vector<NamedArray> arrays;
  arrays.push_back({"μ", make_array<double>(DType::f64, {2, 2}, {1, 2, 3, 0.1})});
  arrays.push_back({"solve.t1", make_array<float>(DType::f32, {2}, {0.1F, 5})});
  arrays.push_back({"none", Array(DType::i64, {0, 3})});
  save(path, arrays);
  std::string bytes = read_whole(path);

  SUBCASE("reads back") {
    const NpzReader archive(path);
    REQUIRE(archive.names() == Names{"μ", "solve.t1", "none"});
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      const Array array = archive.open(i).read();
      CHECK(array.type() == arrays[i].values.type());
      CHECK(array.shape() == arrays[i].values.shape());
      CHECK(reals(array) == reals(arrays[i].values));
    }
  }
  SUBCASE("is refused once a bit of its data flips") {
    bytes.at(bytes.find("NUMPY") + 130) ^= 1;
    check_mentions(refusal([&] { return NpzReader(folder.write("y.npz", bytes)).open(0).read(); }),
                   "is damaged");
  }
  SUBCASE("is refused when cut short") {
    bytes.resize(bytes.size() - 30);
    check_mentions(refusal([&] { return NpzReader(folder.write("y.npz", bytes)); }),
                   "y.npz: the file is cut");
  }
}

}  // namespace
}  // namespace kernelc::study
