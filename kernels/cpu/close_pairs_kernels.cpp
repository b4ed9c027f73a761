// One loop, compiled for each instruction set. A group's lanes are two vectors of 64-bit words.
// Their sums are interleaved into one vector of floats for a first, generous test of the reach.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <type_traits>
#include <utility>

#include "kernels/cpu/close_pairs.hpp"
#include "kernels/cpu/popcount_x86.hpp"

namespace vqmorph::cpu {
namespace {

template <Index kValue>
using Constant = std::integral_constant<Index, kValue>;

template <class Isa>
class GroupScan {
 public:
  GroupScan(const ClosePairs& op, const PairGroup& group) : group_(&group) {
    std::memcpy(&depths_, group.depths.data(), sizeof(depths_));
    for (int lane = 0; lane < 2 * kWidth; ++lane) {
      const std::int32_t cluster = group.clusters[lane];
      const int place = lane % kWidth * 2 + lane / kWidth;
      // No comparison with an empty lane's NaN is true.
      const float size = group.depths[lane] > 0 ? static_cast<float>(group.depths[lane]) : NAN;
      sizes_[place] = kMargin * size;
      owns_[place] = kMargin * size * op.spreads.data[cluster] / 2;
      reaches_[place] = op.reaches.data[cluster];
      roots_[place] = root_of_reach(reaches_[place]);
      filled_ |= group.depths[lane] > 0 ? 1U << static_cast<unsigned>(place) : 0;
      first_ = std::min(first_, cluster);
    }
  }

  Index run(const PairRows& rows, PairHit* hits, auto words, auto bits, auto ward,
            auto depth) const {
    // The pairs in a lane whose squared distances are sure to fit 31 bits.
    constexpr Index kMostPairs = 32768;
    const Index most = group_->dealt ? 0 : kMostPairs / depth;
    const std::uint64_t* members = rows.members.data();
    PairHit* next = hits;
    const auto singles = std::ranges::partition_point(
        rows.rows, [&](const PairRows::Row& row) { return ward && depth == 1 && row.size == 1; });
    for (auto place = rows.rows.begin();; ++place) {
      if (place < singles) {
        const Index far = count_far({place, singles}, members, words, bits);
        place += far;
        members += far * words * bits;
      }
      if (place == rows.rows.end()) {
        return next - hits;
      }
      const PairRows::Row& row = *place;
      const std::uint64_t* own = std::exchange(members, members + row.size * words * bits);
      if (row.cluster <= first_) {
        continue;
      }
      Words sums[2]{};
      if (const unsigned places =
              add_row(row, own, row.size <= most, words, bits, ward, depth, sums);
          places != 0) {
        next->row = row.cluster;
        next->lanes = lanes_at(places);
        std::memcpy(next++->sums.data(), &sums, sizeof(sums));
      }
    }
  }

 private:
  using Words = Isa::Words;
  using Floats = Isa::Floats;
  static constexpr int kWidth = sizeof(Words) / 8;
  static constexpr float kMargin = 1 + 1e-5F;

  static void add_distances(const std::uint64_t* member, const std::uint64_t* plane, auto words,
                            auto bits, auto ward, Words (&sums)[2]) {
    Words counts[2]{};
    for (Index word = 0; word < words; ++word) {
      Words differs[2]{};
      for (Index bit = 0; bit < bits; ++bit, ++member) {
        for (Words& differ : differs) {
          Words others;
          std::memcpy(&others, plane, sizeof(others));
          plane += kWidth;
          Isa::add_difference(others, static_cast<long long>(*member), differ);
        }
      }
      Isa::add_popcount(differs[0], counts[0]);
      Isa::add_popcount(differs[1], counts[1]);
    }
    for (int v = 0; v < 2; ++v) {
      if (ward) {
        Isa::add_square(counts[v], sums[v]);
      } else {
        sums[v] += counts[v];
      }
    }
  }

  /// Gives a bit for each lane that may be within reach, in the order of the floats. Sums only
  /// grow, so it stops once there is none. Unless it is `tested`, all may be.
  unsigned add_row(const PairRows::Row& row, const std::uint64_t* members, bool tested, auto words,
                   auto bits, auto ward, auto depth, Words (&sums)[2]) const {
    constexpr Index kWorthStopping = 32;
    const Index width = words * bits;
    const Index step =
        depth == 1 || row.size * depth < kWorthStopping ? Index{depth} : (depth + 3) / 4;
    unsigned places = filled_;
    for (Index first = 0; first < depth && places != 0; first += step) {
      for (Index slot = first; slot < std::min<Index>(first + step, depth); ++slot) {
        Words part[2]{};
        for (const std::uint64_t* member = members; member != members + row.size * width;
             member += width) {
          add_distances(member, group_->planes + slot * width * 2 * kWidth, words, bits, ward,
                        part);
        }
        for (int v = 0; v < 2; ++v) {
          sums[v] += depth == 1 ? part[v] : part[v] & (slot - depths_[v]) >> 63;
        }
      }
      places = tested ? near(row, sums, ward) : places;
    }
    return places;
  }

  /// How many of these rows come before one that is near. They and the lanes are single galaxies,
  /// as most are in the first passes.
  Index count_far(std::span<const PairRows::Row> rows, const std::uint64_t* members, auto words,
                  auto bits) const {
    const std::uint64_t* planes = group_->planes;
    const Floats roots = roots_;
    Index far = 0;
    do {
      Words counts[2]{};
      add_distances(members + far * words * bits, planes, words, bits, false, counts);
      if (at_most(counts, roots > rows[far].root ? roots : rows[far].root) != 0) {
        break;
      }
    } while (++far < std::ssize(rows));
    return far;
  }

  /// A bit for each, in the order of the floats.
  static unsigned at_most(const Words (&sums)[2], const Floats& bounds) {
    return Isa::at_most(
        __builtin_convertvector(reinterpret_cast<Isa::Integers>(sums[0] | sums[1] << 32), Floats),
        bounds);
  }

  /// As within_reach, with the greater of the two reaches.
  [[nodiscard]] unsigned near(const PairRows::Row& row, const Words (&sums)[2], bool ward) const {
    const float size = row.count;
    const Floats reach = reaches_ > row.reach ? reaches_ : row.reach;
    return at_most(sums,
                   ward ? sizes_ * row.own + size * owns_ + (sizes_ + size) * (kMargin / 2) * reach
                        : size * sizes_ * reach);
  }

  /// From the order of the floats to that of the words.
  static unsigned lanes_at(unsigned places) {
    unsigned lanes = 0;
    for (; places != 0; places &= places - 1) {
      const int place = std::countr_zero(places);
      lanes |= 1U << static_cast<unsigned>(place % 2 * kWidth + place / 2);
    }
    return lanes;
  }

  Words depths_[2]{};
  Floats sizes_{};
  Floats owns_{};
  Floats reaches_{};
  Floats roots_{};
  const PairGroup* group_;
  unsigned filled_ = 0;
  std::int32_t first_ = INT32_MAX;
};

/// The usual codes get constant loops, which keeps single galaxies in registers.
template <class Isa>
Index scan_group(const ClosePairs& op, const PairRows& rows, const PairGroup& group,
                 PairHit* hits) {
  const GroupScan<Isa> scan(op, group);
  if (op.words != 1 || op.bits != 4) {
    return scan.run(rows, hits, op.words, op.bits, op.ward, group.depth);
  }
  const auto usual = [&](auto ward) {
    return group.depth == 1
               ? scan.run(rows, hits, Constant<1>(), Constant<4>(), ward, Constant<1>())
               : scan.run(rows, hits, Constant<1>(), Constant<4>(), ward, group.depth);
  };
  return op.ward ? usual(std::true_type()) : usual(std::false_type());
}

struct Portable {
  using Words = long long __attribute__((vector_size(16)));
  using Integers = int __attribute__((vector_size(16)));
  using Floats = float __attribute__((vector_size(16)));

  static void add_difference(const Words& a, long long b, Words& bits) { bits |= a ^ b; }
  static void add_popcount(const Words& bits, Words& sum) {
    sum += Words{std::popcount(static_cast<std::uint64_t>(bits[0])),
                 std::popcount(static_cast<std::uint64_t>(bits[1]))};
  }
  static void add_square(const Words& count, Words& sum) { sum += count * count; }
  static unsigned at_most(const Floats& values, const Floats& bounds) {
    const Integers bits = (values <= bounds) & Integers{1, 2, 4, 8};
    return bits[0] | bits[1] | bits[2] | bits[3];
  }
};

#ifdef __x86_64__
#define VQ_AVX2 __attribute__((target("avx2,fma"), flatten))
#define VQ_AVX512 __attribute__((target("avx512f,avx512ifma,avx512vpopcntdq"), flatten))

struct Avx2 {
  using Words = long long __attribute__((vector_size(32)));
  using Integers = int __attribute__((vector_size(32)));
  using Floats = float __attribute__((vector_size(32)));

  VQ_AVX2 static void add_difference(const Words& a, long long b, Words& bits) { bits |= a ^ b; }
  VQ_AVX2 static void add_popcount(const Words& bits, Words& sum) { sum += popcount_lanes(bits); }
  VQ_AVX2 static void add_square(const Words& count, Words& sum) {
    sum += _mm256_mul_epu32(count, count);
  }
  VQ_AVX2 static unsigned at_most(const Floats& values, const Floats& bounds) {
    return _mm256_movemask_ps(_mm256_cmp_ps(values, bounds, _CMP_LE_OQ));
  }
  VQ_AVX2 static Index scan(const ClosePairs& op, const PairRows& rows, const PairGroup& group,
                            PairHit* hits) {
    return scan_group<Avx2>(op, rows, group, hits);
  }
};

struct Avx512 {
  using Words = long long __attribute__((vector_size(64)));
  using Integers = int __attribute__((vector_size(64)));
  using Floats = float __attribute__((vector_size(64)));

  VQ_AVX512 static void add_difference(const Words& a, long long b, Words& bits) {
    bits = _mm512_ternarylogic_epi64(bits, a, _mm512_set1_epi64(b), 0xf6);
  }
  VQ_AVX512 static void add_popcount(const Words& bits, Words& sum) {
    sum += _mm512_popcnt_epi64(bits);
  }
  VQ_AVX512 static void add_square(const Words& count, Words& sum) {
    sum = _mm512_madd52lo_epu64(sum, count, count);
  }
  VQ_AVX512 static unsigned at_most(const Floats& values, const Floats& bounds) {
    return _mm512_cmp_ps_mask(values, bounds, _CMP_LE_OQ);
  }
  VQ_AVX512 static Index scan(const ClosePairs& op, const PairRows& rows, const PairGroup& group,
                              PairHit* hits) {
    return scan_group<Avx512>(op, rows, group, hits);
  }
};
#endif

}  // namespace

std::vector<PairKernel> pair_kernels() {
  std::vector<PairKernel> kernels;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vpopcntdq") && __builtin_cpu_supports("avx512ifma")) {
    kernels.push_back({"avx512", 16, Avx512::scan});
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    kernels.push_back({"avx2", 8, Avx2::scan});
  }
#endif
  kernels.push_back({"portable", 4, scan_group<Portable>});
  return kernels;
}

}  // namespace vqmorph::cpu
