#pragma once

#include <cstddef>
#include <cstdint>

/// The part of XLA's foreign function interface that kernelc uses, declared here so that building needs no
/// jaxlib. Layouts and numbers are those of its version 0.3, as in jaxlib 0.9.2 and 0.10.
namespace kernelc::python::xla {

inline constexpr int major_version = 0;
inline constexpr int minor_version = 3;

inline constexpr int metadata_extension = 1;
inline constexpr int text_attribute = 4;

/// A handler returns null for success.
using Failure = struct OpaqueFailure*;
using Context = struct OpaqueContext*;
using TypeId = std::int64_t;

enum class Code : int { invalid_argument = 3, not_found = 5, internal = 13 };
enum class Stage : int { instantiate = 0, execute = 3 };

enum class Element : int {
  boolean = 1,
  i8 = 2,
  i16 = 3,
  i32 = 4,
  i64 = 5,
  u8 = 6,
  u16 = 7,
  u32 = 8,
  u64 = 9,
  f32 = 11,
  f64 = 12,
  c64 = 15,
  c128 = 18,
};

struct Extension {
  std::size_t size;
  int kind;
  Extension* next;
};

/// Most structures start with their own size, so that later versions can add fields.
template <class Whole>
struct Header {
  std::size_t size = sizeof(Whole);
  Extension* extension = nullptr;
};

struct Text {
  const char* data;
  std::size_t size;
};

struct Version {
  Header<Version> header;
  int major;
  int minor;
};

struct Metadata {
  std::size_t size;
  Version version;
  std::uint32_t traits;
  TypeId state_type;
};

struct MetadataQuery {
  Extension extension;
  Metadata* answer;
};

struct Buffer {
  Header<Buffer> header;
  Element element;
  void* data;
  std::int64_t rank;
  const std::int64_t* shape;
};

struct Buffers {
  Header<Buffers> header;
  std::int64_t count;
  const int* kinds;
  const Buffer* const* items;
};

struct Attributes {
  Header<Attributes> header;
  std::int64_t count;
  const int* kinds;
  const Text* const* names;
  const void* const* values;
};

struct MakeFailure {
  Header<MakeFailure> header;
  const char* message;
  Code code;
};

struct GetStream {
  Header<GetStream> header;
  Context context;
  void* stream;
};

struct StateType {
  Header<StateType> header;
  void (*destroy)(void* state);
};

struct RegisterType {
  Header<RegisterType> header;
  Text name;
  TypeId* id;
  const StateType* type;
};

struct SetState {
  Header<SetState> header;
  Context context;
  Stage stage;
  const TypeId* type;
  void* state;
};

/// The start of XLA's table of functions.
struct Api {
  Header<Api> header;
  Version version;
  const void* internal;
  Failure (*make_failure)(MakeFailure*);
  const void* unused_for_failures_and_handlers[3];
  Failure (*get_stream)(GetStream*);
  Failure (*register_type)(RegisterType*);
  const void* unused_for_contexts;
  Failure (*set_state)(SetState*);
};

struct CallFrame {
  Header<CallFrame> header;
  const Api* api;
  Context context;
  Stage stage;
  Buffers operands;
  Buffers results;
  Attributes attributes;
};

using Handler = Failure(CallFrame*);

}  // namespace kernelc::python::xla
