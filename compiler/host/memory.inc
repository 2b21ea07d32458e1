// How lanes reach inputs, results, arrays and tables.

#define ARRAY(Stored, input) static_cast<Stored*>(const_cast<void*>(launch.inputs[input].data))
#define SHARED_WORD(word) reinterpret_cast<i64*>(launch.shared)[word]

template <class V, class Stored>
[[gnu::noinline]] V read_rows(const Stored* data, Count stride, const vi64& row) {
  if (stride == 0) return V(Lane<V>(*data));
  V value;
  for (int i = 0; i < lanes; ++i) lane(value, i) = data[lane(row, i) * stride];
  return value;
}

template <class Stored, class V>
[[gnu::noinline]] void write_rows(Stored* data, Count size, const vi64& row, const V& value) {
  for (int i = 0; i < lanes; ++i) data[lane(row, i) * size] = lane(value, i);
}

// Beside its steps, a sample's inputs and results cost little. Without steps they may be most of its work,
// and the usual cases are worth their room.

template <class V, class Stored, Count size>
INLINE V read_input(const kernelc::abi::Input& input, const vi64& row, Count first_row, i64 element) {
  const Stored* data = static_cast<const Stored*>(input.data) + element;
  if constexpr (!has_steps) {
    if (input.stride == 0) return V(Lane<V>(*data));
    if (input.stride == size && first_row >= 0) {
      V value;
#pragma unroll
      for (int i = 0; i < lanes; ++i) value[i] = data[(first_row + i) * size];
      return value;
    }
  }
  return read_rows<V>(data, input.stride, row);
}

template <class Stored, Count size, class V>
INLINE void write_result(void* result, const vi64& row, Count first_row, i64 element, V value) {
  if (result == nullptr) return;
  Stored* data = static_cast<Stored*>(result) + element;
  if (has_steps || first_row < 0) return write_rows(data, size, row, V(value));
  const auto stored = AS(Vector<Stored>, value);
  if constexpr (size == 1) {
    __builtin_memcpy(data + first_row, &stored, sizeof stored);
  } else {
#pragma unroll
    for (int i = 0; i < lanes; ++i) data[(first_row + i) * size] = stored[i];
  }
}

/// Stores each lane that is set in `where`, with no branch. Without a scatter instruction, the other lanes go
/// to a spare place.
template <class Stored>
INLINE void scatter(Stored* data, vi64 position, Vector<Stored> value, mask where) {
#ifdef __AVX512F__
  if constexpr (sizeof(Stored) >= 4) {
#pragma unroll
    for (int i = 0; i < lanes / 8; ++i) {
      const auto at = reinterpret_cast<const Vector<i64, 8>*>(&position)[i];
      const u8 set = u8(lanes_of(where) >> 8 * i);
      if constexpr (sizeof(Stored) == 8) {
        __builtin_ia32_scatterdiv8di(data, set, at, reinterpret_cast<const Vector<i64, 8>*>(&value)[i], 8);
      } else {
        __builtin_ia32_scatterdiv16si(data, set, at, reinterpret_cast<const Vector<int, 8>*>(&value)[i], 4);
      }
    }
    return;
  }
#endif
  Stored spare;
  const vi64 wanted = i64(data) + position * i64(sizeof(Stored));
  const vi64 address = blend_wide(where, wanted, vi64(i64(&spare)));
#pragma unroll
  for (int i = 0; i < lanes; ++i) *reinterpret_cast<Stored*>(address[i]) = value[i];
}

template <class Stored, class V>
INLINE void write_some(void* result, vi64 position, V value, mask where) {
  if (result != nullptr) scatter(static_cast<Stored*>(result), position, AS(Vector<Stored>, value), where);
}

/// A sample fills its row a value at a time, and each line that missed would hold up the stores of the steps.
template <class Stored>
INLINE void prefetch_row(void* result, Count row, Count size) {
  constexpr Count most = 4096 / sizeof(Stored);
  for (Count i = 0; result != nullptr && i < size && i < most; i += 64 / sizeof(Stored))
    __builtin_prefetch(static_cast<Stored*>(result) + row * size + i, 1, 2);
}

template <class V, class T>
INLINE V gather(const T* table, vi64 element) {
  V value;
#pragma unroll
  for (int i = 0; i < lanes; ++i) value[i] = table[element[i]];
  return value;
}

/// For elements that are likely to be the same on neighbouring lanes, as a table's intervals are in a sweep.
template <class V>
INLINE V gather_few(const Lane<V>* table, vi64 element) {
  const i64 first = element[0];
  const i64 last = element[lanes - 1];
  const mask is_first = held_wide(AS(mask, element == first));
  if (__builtin_expect(on_any_lane(~(is_first | held_wide(AS(mask, element == last)))), 0))
    return gather<V>(table, element);
  return blend_wide(is_first, V(table[first]), V(table[last]));
}

template <class Int, Int... i>
struct Interleaving {
  /// Item `which` of each pair, from the two vectors in turn.
  template <int which, class V>
  INLINE static V of(V even, V odd) {
    return __builtin_shufflevector(even, odd, (i % 2 * lanes + i - i % 2 + which)...);
  }
};

/// Gathers an element and the `next`, with one load for both.
template <class V>
INLINE V gather_two(const Lane<V>* table, vi64 element, V& next) {
  using Pair = Vector<Lane<V>, 2>;
  V pairs[2];
#pragma unroll
  for (int i = 0; i < lanes; ++i) {
    Pair pair;
    __builtin_memcpy(&pair, table + element[i], sizeof pair);
    reinterpret_cast<Pair*>(&pairs[i % 2])[i / 2] = pair;
  }
  using Lanes = __make_integer_seq<Interleaving, int, lanes>;
  next = Lanes::of<1>(pairs[0], pairs[1]);
  return Lanes::of<0>(pairs[0], pairs[1]);
}

INLINE vi64 lane_numbers() {
  vi64 numbers;
#pragma unroll
  for (int i = 0; i < lanes; ++i) numbers[i] = i;
  return numbers;
}

/// Each lane reads an element of its own array.
template <class V>
INLINE V gather_own(const V* buffer, const vi64& element) {
  return gather<V>(reinterpret_cast<const Lane<V>*>(buffer), element * lanes + lane_numbers());
}

template <class V>
INLINE void scatter_own(V* buffer, const vi64& element, const V& value, const mask& where) {
  scatter(reinterpret_cast<Lane<V>*>(buffer), element * lanes + lane_numbers(), value, where);
}

/// The lanes bisect in step, so that their loads overlap.
template <class V>
[[gnu::noinline]] vi64 bisect(const Lane<V>* knots, i64 count, const V& x) {
  vi64 first = 0;
  for (i64 span = count - 1; span > 1; span -= span / 2) {
    const vi64 middle = first + span / 2;
    first = BLEND(gather<V>(knots, middle) <= x, middle, first);
  }
  return first;
}

/// In a sweep or along a solution, all lanes mostly lie in the interval that was found `last`, or beside it.
template <class V>
INLINE vi64 find_interval(const Lane<V>* knots, i64 count, V x, i64& last) {
  const i64 first = last > 0 ? last - 1 : 0;
  vi64 found;
  if (first + 3 < count && lanes_of(AS(mask, (x >= knots[first]) & (x < knots[first + 3]))) == every_lane) {
    found = first - AS(vi64, (x >= knots[first + 1]) + (x >= knots[first + 2]));
  } else {
    found = bisect(knots, count, V(x));
  }
  last = found[lanes - 1];
  return found;
}
