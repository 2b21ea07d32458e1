// How lanes reach inputs, results, arrays and tables.

#define ARRAY(Stored, input) static_cast<Stored*>(const_cast<void*>(launch.inputs[input].data))
#define SHARED_WORD(word) reinterpret_cast<i64*>(launch.shared)[word]

template <class V, class Stored>
[[gnu::noinline]] V read_rows(const Stored* data, Count stride, const vi64& row) {
  if (stride == 0) return V(Lane<V>(*data));
  V value;
#pragma unroll
  for (int i = 0; i < lanes; ++i) lane(value, i) = data[lane(row, i) * stride];
  return value;
}

template <class Stored, class V>
[[gnu::noinline]] void write_rows(Stored* data, Count size, const vi64& row, const V& value) {
  for (int i = 0; i < lanes; ++i) data[lane(row, i) * size] = lane(value, i);
}

/// Neighbouring elements in memory, each as a vector.
template <class V, int size>
struct Row {
  V at[size];
};

template <class Int, Int... i>
struct Shuffle {
  /// Item `i` is item `place(i)` of the two vectors, end to end.
  template <auto place, class V>
  INLINE static auto of(V a, V b) {
    return __builtin_shufflevector(a, b, place(i)...);
  }
};

template <int count, auto place, class V>
INLINE auto shuffled(V a, V b) {
  return __make_integer_seq<Shuffle, int, count>::template of<place>(a, b);
}

/// Turns the rows of consecutive samples into a vector for each element, and back.
template <class Stored, int size>
class Transposition {
 public:
  INLINE static Row<Vector<Stored>, size> load(const Stored* data) {
    All all;
#pragma unroll
    for (int i = 0; i < size * pieces; ++i) __builtin_memcpy(piece(all, i), data + i * width, sizeof(Piece));
    const All elements = shuffled<4 * lanes, in_memory>(all, all);
    return *reinterpret_cast<const Row<Vector<Stored>, size>*>(&elements);
  }

  INLINE static void store(Stored* data, const Row<Vector<Stored>, size>& row) {
    All elements;
    __builtin_memcpy(&elements, &row, sizeof row);
    All all = shuffled<4 * lanes, in_row>(elements, elements);
#pragma unroll
    for (int i = 0; i < size * pieces; ++i) __builtin_memcpy(data + i * width, piece(all, i), sizeof(Piece));
  }

 private:
  // AVX2 shuffles well only within the halves of a register, so its loads and stores do the rest.
  static constexpr int widest = (register_bytes == 32 ? 16 : register_bytes) / sizeof(Stored);
  static constexpr int width = widest < lanes ? widest : lanes;
  static constexpr int pieces = lanes / width;
  using Piece = Vector<Stored, width>;
  using All = Vector<Stored, 4 * lanes>;

  /// The pieces of memory are dealt out to `size` vectors in turn.
  static constexpr int dealt(int i) { return i % size * pieces + i / size; }
  INLINE static Piece* piece(All& all, int i) { return reinterpret_cast<Piece*>(&all) + dealt(i); }

  static constexpr int in_memory(int i) {
    const int item = i % lanes * size + i / lanes;
    return i < size * lanes ? dealt(item / width) * width + item % width : -1;
  }
  static constexpr int in_row(int i) {
    const int item = (i % lanes / width * size + i / lanes) * width + i % width;
    return i < size * lanes ? item % size * lanes + item / size : -1;
  }
};

// Beside its steps, a sample's inputs and results cost little. Without steps they may be most of its work,
// and the usual cases are worth their room. `ACCESS` inlines them, unless a program has very many.

template <class V, class Stored, Count size>
ACCESS V read_input(const kernelc::abi::Input& input, const vi64& row, Count first_row, i64 element) {
  const Stored* data = static_cast<const Stored*>(input.data) + element;
  if constexpr (!has_steps) {
    if (input.stride == 0) return V(Lane<V>(*data));
    if (input.stride == size && first_row >= 0) {
      V value;
#pragma unroll
      for (int i = 0; i < lanes; ++i) value[i] = data[(first_row + i) * size];
      return value;
    }
  } else if constexpr (constexpr Count in_a_line = 64 / sizeof(Stored); size >= 2 * in_a_line) {
    // Long rows are read in bursts between the steps, which the hardware does not foresee.
    for (int i = 0; i < lanes && first_row >= 0 && element % in_a_line == 0; ++i)
      __builtin_prefetch(data + (first_row + lanes + i) * input.stride, 0, 2);
  }
  return read_rows<V>(data, input.stride, row);
}

template <class V, class Stored, int size>
ACCESS Row<V, size> read_whole_input(const kernelc::abi::Input& input, const vi64& row, Count first_row) {
  const Stored* data = static_cast<const Stored*>(input.data);
  Row<V, size> values;
  if (input.stride == size && first_row >= 0) {
    const auto stored = Transposition<Stored, size>::load(data + first_row * size);
#pragma unroll
    for (int i = 0; i < size; ++i) values.at[i] = AS(V, stored.at[i]);
  } else if (input.stride == 0) {
#pragma unroll
    for (int i = 0; i < size; ++i) values.at[i] = V(Lane<V>(data[i]));
  } else
    RARELY {
#pragma unroll
      for (int i = 0; i < size; ++i) values.at[i] = read_rows<V>(data + i, input.stride, row);
    }
  return values;
}

template <class Stored, class V, int size>
ACCESS void write_whole_result(void* result, const vi64& row, Count first_row, const Row<V, size>& values) {
  if (result == nullptr) return;
  Stored* data = static_cast<Stored*>(result);
  if (first_row < 0) RARELY {
#pragma unroll
      for (int i = 0; i < size; ++i) write_rows(data + i, size, row, V(values.at[i]));
      return;
    }
  Row<Vector<Stored>, size> stored;
#pragma unroll
  for (int i = 0; i < size; ++i) stored.at[i] = AS(Vector<Stored>, values.at[i]);
  Transposition<Stored, size>::store(data + first_row * size, stored);
}

template <class Stored, Count size, class V>
ACCESS void write_result(void* result, const vi64& row, Count first_row, i64 element, V value) {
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

/// Of each two blocks of `width` lanes, number `which`, from the two vectors in turn.
template <int width, int which>
constexpr int interleaved(int i) {
  return i / width % 2 * lanes + (i & ~width) + which * width;
}

template <int width, class V>
INLINE void interleave(V& a, V& b) {
  const V first = shuffled<lanes, interleaved<width, 0>>(a, b);
  b = shuffled<lanes, interleaved<width, 1>>(a, b);
  a = first;
}

/// Gathers two or four elements from each `element` on, with one load for all that fit in a register.
template <class V, int size>
INLINE Row<V, size> gather_row(const Lane<V>* table, vi64 element) {
  using Loaded = Vector<Lane<V>, size>;
  if constexpr (sizeof(Loaded) > register_bytes) {
    const Row<V, 2> low = gather_row<V, 2>(table, element);
    const Row<V, 2> high = gather_row<V, 2>(table + 2, element);
    return {low.at[0], low.at[1], high.at[0], high.at[1]};
  } else {
    Row<V, size> row;
#pragma unroll
    for (int i = 0; i < lanes; ++i) {
      Loaded loaded;
      __builtin_memcpy(&loaded, table + element[i], sizeof loaded);
      reinterpret_cast<Loaded*>(&row.at[i % size])[i / size] = loaded;
    }
    interleave<1>(row.at[0], row.at[1]);
    if constexpr (size == 4) {
      interleave<1>(row.at[2], row.at[3]);
      interleave<2>(row.at[0], row.at[2]);
      interleave<2>(row.at[1], row.at[3]);
    }
    return row;
  }
}

/// The reverse of that, for lanes that lie `stride` apart.
template <class Stored, int size>
INLINE void store_row(Stored* data, Count stride, Row<Vector<Stored>, size> row) {
  using Piece = Vector<Stored, size>;
  if constexpr (sizeof(Piece) > register_bytes) {
    store_row<Stored, 2>(data, stride, {row.at[0], row.at[1]});
    store_row<Stored, 2>(data + 2, stride, {row.at[2], row.at[3]});
  } else {
    if constexpr (size == 4) {
      interleave<2>(row.at[0], row.at[2]);
      interleave<2>(row.at[1], row.at[3]);
      interleave<1>(row.at[2], row.at[3]);
    }
    interleave<1>(row.at[0], row.at[1]);
#pragma unroll
    for (int i = 0; i < lanes; ++i)
      __builtin_memcpy(data + i * stride, reinterpret_cast<Piece*>(&row.at[i % size]) + i / size,
                       sizeof(Piece));
  }
}

/// Two or four elements of a longer result, from `element` on.
template <class Stored, Count whole, class V, int size>
ACCESS void write_part_of_result(void* result, const vi64& row, Count first_row, i64 element,
                                 const Row<V, size>& values) {
  if (result == nullptr) return;
  Stored* data = static_cast<Stored*>(result) + element;
  if (first_row < 0) RARELY {
#pragma unroll
      for (int i = 0; i < size; ++i) write_rows(data + i, whole, row, V(values.at[i]));
      return;
    }
  Row<Vector<Stored>, size> stored;
#pragma unroll
  for (int i = 0; i < size; ++i) stored.at[i] = AS(Vector<Stored>, values.at[i]);
  store_row<Stored, size>(data + first_row * whole, whole, stored);
}

/// A load that misses holds up all that follows it, and so few misses overlap. This asks for all the rows of
/// a stencil at once, which lie at `offsets` from each lane's `element`.
template <class T, int row_size, int rows>
[[gnu::noinline]] void prefetch_stencil(const kernelc::abi::Input& table, const vi64& element,
                                        const i64 (&offsets)[rows]) {
  constexpr Count stays_in_cache = (1 << 20) / sizeof(T);
  if (table.size <= stays_in_cache) return;
  // Lanes that lie within a stencil of each other share most of their rows.
  const i64 reach = __builtin_llabs(offsets[rows - 1] - offsets[0]);
  const bool are_close = __builtin_llabs(lane(element, lanes - 1) - lane(element, 0)) <= reach;
  for (int i = are_close ? lanes - 1 : 0; i < lanes; ++i) {
    const T* corner = static_cast<const T*>(table.data) + lane(element, i);
#pragma unroll
    for (int k = 0; k < rows; ++k) {
      __builtin_prefetch(corner + offsets[k]);
      if constexpr (row_size > 1) __builtin_prefetch(corner + offsets[k] + row_size - 1);
    }
  }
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
[[gnu::noinline]] V gather_own_rarely(const V* buffer, vi64 element) {
  return gather_own(buffer, element);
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
