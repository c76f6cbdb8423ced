#pragma once

#include <tuple>

#include "core/base/random.h"
#include "gpuworth/kernel.h"

namespace gpuworth::portable {

/// Elements of each array that one thread has to itself.
constexpr uint32_t random_kernel_slots = 4;

/// One thread of a random kernel. Every choice follows from a seed alone, and each part gets a seed of
/// its own, so that the program is the same whichever branches are taken. It keeps to the exact operators.
template <detail::Mode mode, class Floats, class Ints, class Uints, class Bytes>
struct RandomThread {
  template <class T>
  using Of = Value<T, mode>;
  template <class T>
  using Variables = std::array<Of<T>, 2>;

  const Id<mode>& id;
  bool is_obscure;  ///< Some subscripts are in range for a reason that the library cannot see, so it checks.
  std::tuple<Floats, Ints, Uints> arrays;
  Bytes bytes;
  std::tuple<Of<float>, Of<int32_t>, Of<uint32_t>> scalars;
  std::tuple<Variables<float>, Variables<int32_t>, Variables<uint32_t>> variables;

  static uint64_t pick(uint64_t seed, uint64_t choices) { return random_bits(seed, 0) % choices; }
  static uint64_t part(uint64_t seed, uint64_t number) { return random_bits(seed, number); }

  template <class T>
  Of<T>& variable(uint64_t seed) {
    return std::get<Variables<T>>(variables).at(pick(seed, 2));
  }

  template <class T>
  auto& get_array() {
    return std::get<static_cast<size_t>(detail::type_of<T>)>(arrays);
  }

  /// The index of one of this thread's slots.
  [[gnu::noinline]] Of<uint32_t> generate_index(uint64_t seed, int depth) {
    const auto slot = expression<uint32_t>(seed, depth) % random_kernel_slots;
    if (is_obscure && pick(seed, 2) == 0) return ((id.index << 2) ^ 0x10000) ^ (slot | 0x10000);
    return (id.index + 1) * random_kernel_slots - slot - 1;
  }

  template <class T>
  [[gnu::noinline]] auto element(uint64_t seed, int depth) {
    return get_array<T>()[generate_index(seed, depth)];
  }

  [[gnu::noinline]] Of<bool> condition(uint64_t seed, int depth) {
    const uint64_t choice = pick(seed, depth > 0 ? 6 : 3);
    const auto compare = [&](auto zero) {
      const auto a = expression<decltype(zero)>(part(seed, 1), depth);
      const auto b = expression<decltype(zero)>(part(seed, 2), depth);
      return std::array{(a < b), a <= b, (a > b), a >= b, a == b, a != b}.at(pick(part(seed, 3), 6));
    };
    if (choice == 0) return compare(0.0F);
    if (choice == 1) return compare(0);
    if (choice == 2) return compare(0U);
    const auto a = condition(part(seed, 1), depth - 1);
    const auto b = condition(part(seed, 2), depth - 1);
    return choice == 3 ? a && b : choice == 4 ? a || b : !a;
  }

  template <class T>
  [[gnu::noinline]] Of<T> leaf(uint64_t seed) {
    const uint64_t choice = pick(seed, 6);
    if (choice == 0) return std::get<Of<T>>(scalars);
    if (choice == 1) return detail::convert<T>(std::array{id.x, id.y, id.z, id.width}.at(pick(part(seed, 1), 4)));
    if (choice == 2) return id.variable(static_cast<T>(static_cast<int32_t>(part(seed, 1)) >> pick(part(seed, 2), 32)));
    return variable<T>(part(seed, 1));
  }

  template <class T>
  [[gnu::noinline]] Of<T> expression(uint64_t seed, int depth) {
    if (depth <= 0) return leaf<T>(seed);
    const uint64_t choice = pick(seed, 22);
    if (choice == 0) return element<T>(part(seed, 1), depth - 1);
    if (choice == 1) return detail::convert<T>(expression<float>(part(seed, 1), depth - 1));
    if (choice == 2) return detail::convert<T>(expression<int32_t>(part(seed, 1), depth - 1));
    if (choice == 3) return detail::convert<T>(expression<uint32_t>(part(seed, 1), depth - 1));
    const Of<T> a = expression<T>(part(seed, 1), depth - 1);
    const Of<T> b = expression<T>(part(seed, 2), depth - 1);
    if (choice == 4) return choose(condition(part(seed, 3), depth - 2), a, b);
    // The product is exact, so that one rounding and two agree.
    if (choice == 20) return fma(a, -1, b);
    if (choice == 21)
      return detail::convert<T>(from_bits(expression<uint32_t>(part(seed, 3), depth - 1) >> 9 | 0x45000000));
    if (choice < 12) return std::array{a + b, a - b, a * b, -a, abs(a), min(a, b), max(a, b)}.at(choice - 5);
    if constexpr (std::integral<T>) {
      return std::array{a / b, a % b, a & b, a | b, a ^ b, ~a, a << b, a >> b}.at(choice - 12);
    } else {
      return std::array{floor(a), ceil(a), trunc(a), round(a), a * 0.37F, a + b, a - b, a * 0.01F + b}.at(choice - 12);
    }
  }

  template <class T>
  [[gnu::noinline]] void change(uint64_t seed) {
    const uint64_t choice = pick(seed, 8);
    if (choice >= 5) return access_memory<T>(part(seed, 1));
    const Of<T> value = expression<T>(part(seed, 1), 3);
    if (choice == 0) variable<T>(part(seed, 2)) = value;
    if (choice == 1) variable<T>(part(seed, 2)) -= value;
    if (choice == 2) element<T>(part(seed, 2), 1) += value;
    if (choice == 3) std::swap(variable<T>(part(seed, 2)), variable<T>(part(seed, 3)));
    if (choice != 4) return;
    const auto before = element<T>(part(seed, 2), 0);  // A load that is used after a store.
    element<T>(part(seed, 2), 0) = value;
    variable<T>(part(seed, 3)) += before;
  }

  /// Vector, byte, word and atomic accesses to this thread's slots.
  template <class T>
  [[gnu::noinline]] void access_memory(uint64_t seed) {
    const uint64_t choice = pick(seed, 6);
    const auto& array = get_array<T>();
    const Of<T> value = expression<T>(part(seed, 1), 2);
    const Of<uint32_t> index = generate_index(part(seed, 2), 1);
    Of<T>& target = variable<T>(part(seed, 3));
    if (choice == 0) {
      const auto [x, y, z, w] = load_vector<4>(array, id.index);
      store_vector(array, index / 2, w, value);
      target += x - z;
    }
    if (choice == 1) {
      const auto [x, y] = load_vector<2>(array, index / 2);
      store_vector(array, id.index, y, value, array[index], x + target);
    }
    if (choice == 2) bytes[index] += to_uint(value);
    if (choice == 3) as_words(bytes)[id.index] ^= to_uint(value);
    if (choice == 4) atomic_add(array, index, value);
    if constexpr (std::integral<T>) {
      if (choice != 5) return;
      target += atomic_compare_exchange(array, index, choose(value < target, array[index], value), target);
      target ^= pick(part(seed, 4), 2) == 0 ? atomic_min(array, index, value) : atomic_max(array, index, value);
    }
  }

  [[gnu::noinline]] void block(uint64_t block_seed, int depth) {
    for (int i = 1; i <= 2 + depth * depth; ++i) {
      const uint64_t seed = part(block_seed, i);
      const uint64_t choice = pick(seed, depth > 0 ? 6 : 3);
      const auto inner = [&] { block(part(seed, 2), depth - 1); };
      if (choice == 0) change<float>(part(seed, 1));
      if (choice == 1) change<int32_t>(part(seed, 1));
      if (choice == 2) change<uint32_t>(part(seed, 1));
      if (choice == 3) when(condition(part(seed, 1), 1), inner);
      if (choice == 4) when(condition(part(seed, 1), 1), inner, [&] { block(part(seed, 3), depth - 1); });
      if (choice != 5) continue;
      const uint64_t loop_kind = pick(part(seed, 4), 4);
      if (loop_kind == 0) loop_while(3, [&] { return condition(part(seed, 1), 1); }, [&](auto) { inner(); });
      if (loop_kind == 1) loop(id.x % 3, 5, (expression<uint32_t>(part(seed, 1), 1) & 3) + 2, [&](auto) { inner(); });
      if (loop_kind < 2) continue;
      loop(-1, expression<int32_t>(part(seed, 1), 1) & 3, [&](auto counter) {
        variable<int32_t>(part(seed, 3)) += counter;
        variable<uint32_t>(part(seed, 3))--;
        inner();
      });
    }
  }
};

/// One exchange of values within the group, whose result does not depend on the order of the threads.
template <class T, class Thread>
void exchange_random_values(const GroupId& id, Thread& thread, uint64_t seed) {
  const uint64_t choice = Thread::pick(seed, 8);
  const auto value = thread.template expression<T>(Thread::part(seed, 1), 2);
  const auto source = thread.template expression<uint32_t>(Thread::part(seed, 2), 1);
  auto& target = thread.template variable<T>(Thread::part(seed, 3));
  if (choice == 0) target = id.subgroup_shuffle(value, source);
  if (choice == 1) target += id.subgroup_sum(value);
  if (choice == 2) target -= id.group_max(value);
  if (choice < 3) return;
  const auto tile = shared_array<T>(id, 2 * size_t{id.group_size});
  store_vector(tile, id.local_index, value, target);
  id.barrier();
  if constexpr (std::integral<T>) {
    when(thread.condition(Thread::part(seed, 4), 1), [&] {
      if (choice % 2 == 0) atomic_add(tile, source % 5, value);
      if (choice % 2 == 1) atomic_min(tile, source % 5, value);
    });
    id.barrier();
  }
  target += choice < 6 ? tile[source % (2 * id.group_size)] + 0 : load_vector<2>(tile, source % id.group_size)[1];
  id.barrier();
}

struct RandomKernel {
  uint64_t seed;
  bool has_group_operations = false;

  template <class ThreadId>
  void operator()(const ThreadId& id, auto floats, auto ints, auto uints, auto bytes, auto f, auto i, auto u) const {
    const auto first = id.index * random_kernel_slots;
    using Thread =
        RandomThread<ThreadId::Uint::mode, decltype(floats), decltype(ints), decltype(uints), decltype(bytes)>;
    Thread thread{
        id,
        seed % 2 == 0,
        {floats, ints, uints},
        bytes,
        {f, i, u},
        {{floats[first], floats[first + 1]}, {ints[first], ints[first + 1]}, {uints[first], uints[first + 1]}}};
    thread.block(seed, has_group_operations ? 1 : 2);
    if constexpr (std::same_as<ThreadId, GroupId>) {
      const auto exchange_floats = [&] { exchange_random_values<float>(id, thread, Thread::part(seed, 20)); };
      const auto exchange_ints = [&](auto) { exchange_random_values<int32_t>(id, thread, Thread::part(seed, 21)); };
      if (has_group_operations) {
        when(id.group_index > 0, exchange_floats);
        loop(id.group_index + 1, exchange_ints);
        exchange_random_values<uint32_t>(id, thread, Thread::part(seed, 22));
      }
    }
    const auto& [final_floats, final_ints, final_uints] = thread.variables;
    for (uint32_t slot = 0; slot < 2; ++slot) {
      floats[first + slot] += final_floats.at(slot);
      ints[first + slot] += final_ints.at(slot);
      uints[first + slot] += final_uints.at(slot);
    }
  }
};

}  // namespace gpuworth::portable
