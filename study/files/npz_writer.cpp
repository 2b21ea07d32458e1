#include "study/files/npz_writer.hpp"

#include <zip.h>

#include <array>
#include <exception>
#include <memory>

#include "study/files/npy_header.hpp"

namespace kernelc::study {
namespace {

/// Presents an `AtomicFile` to libzip as an empty archive. Given a path, libzip would make a temporary
/// file of its own, which a signal would leave behind.
struct Sink {
  AtomicFile& file;
  std::exception_ptr failure;  ///< carried around libzip, which is C

  static zip_int64_t callback(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    Sink& sink = *static_cast<Sink*>(self);
    try {
      return sink.perform(command, data, length);
    } catch (...) {
      sink.failure = std::current_exception();
      return -1;
    }
  }

  zip_int64_t perform(zip_source_cmd_t command, void* data, zip_uint64_t length) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_STAT:
        static_cast<zip_stat_t*>(data)->size = 0;
        static_cast<zip_stat_t*>(data)->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
      case ZIP_SOURCE_WRITE:
        file.write({static_cast<const char*>(data), length});
        return static_cast<zip_int64_t>(length);
      case ZIP_SOURCE_SEEK_WRITE: {
        const auto& seek = *static_cast<const zip_source_args_seek_t*>(data);
        file.seek(seek.offset, seek.whence);
        return 0;
      }
      case ZIP_SOURCE_TELL_WRITE: return file.position();
      case ZIP_SOURCE_ERROR: {
        zip_error_t error = {.zip_err = ZIP_ER_WRITE};
        return zip_error_to_data(&error, data, length);
      }
      // There is nothing to read, and committing or discarding is up to the file's owner.
      default: return 0;
    }
  }
};

using Archive = std::unique_ptr<zip_t, void (*)(zip_t*)>;
using Source = std::unique_ptr<zip_source_t, void (*)(zip_source_t*)>;

Archive create_archive(Sink& sink) {
  const Source source(zip_source_function_create(Sink::callback, &sink, nullptr), zip_source_free);
  Archive archive(zip_open_from_source(source.get(), ZIP_CREATE | ZIP_TRUNCATE, nullptr), zip_discard);
  if (!archive) sink.file.fail("libzip cannot start an archive");
  zip_source_keep(source.get());
  return archive;
}

zip_buffer_fragment_t fragment(std::span<const std::byte> bytes) {
  // libzip only reads the fragments of a member.
  return {reinterpret_cast<zip_uint8_t*>(const_cast<std::byte*>(bytes.data())), bytes.size()};
}

bool add_member(zip_t* archive, const NpzMember& array) {
  const std::array fragments = {fragment(std::as_bytes(std::span(array.npy_header))), fragment(array.bytes)};
  const Source source(zip_source_buffer_fragment(archive, fragments.data(), fragments.size(), 0),
                      zip_source_free);
  const zip_int64_t member =
      zip_file_add(archive, (array.name + ".npy").c_str(), source.get(), ZIP_FL_ENC_UTF_8);
  if (member < 0) return false;
  zip_source_keep(source.get());
  constexpr zip_uint16_t first_of_january_1980 = (1 << 5) | 1;
  return zip_set_file_compression(archive, member, ZIP_CM_STORE, 0) == 0 &&
         zip_file_set_dostime(archive, member, 0, first_of_january_1980, 0) == 0;
}

}  // namespace

void write_npz(AtomicFile& file, std::span<const NpzMember> members) {
  Sink sink{file};
  Archive archive = create_archive(sink);
  for (const NpzMember& member : members) {
    if (!add_member(archive.get(), member)) file.fail(zip_strerror(archive.get()));
  }

  // Closing writes everything, and frees the archive only if it succeeds.
  zip_t* const closing = archive.release();
  if (zip_close(closing) != 0) archive.reset(closing);
  if (sink.failure) std::rethrow_exception(sink.failure);
  if (archive) file.fail(zip_strerror(archive.get()));
}

void write_npz(AtomicFile& file, std::span<const NamedArray> arrays) {
  std::vector<NpzMember> members;
  for (const auto& [name, values] : arrays)
    members.push_back({name, npy_header(values.type(), values.shape()), values.bytes()});
  write_npz(file, members);
}

}  // namespace kernelc::study
