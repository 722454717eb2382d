// What can be seen only on the host: which kernel is chosen, and every access that it makes.
#include <algorithm>
#include <cstring>
#include <set>

#include "core/tensor/layout.h"
#include "gpu/plan.h"
#include "tests/gpu/harness.h"
#include "tests/gpu/layouts.h"
#include "tests/support/gpu/host_kernels.h"
#include "tests/support/reference_backend.h"

namespace loupe::test {
namespace {

using namespace gpu;

/// Runs a plan on `block`, and checks that it writes each byte of the output once, and no other.
void run_writing_once(const Plan& plan, const Shape& shape, std::int64_t item_bytes, const Placement& output,
                      const Bytes& block) {
    std::vector<std::byte> expected(block.size());
    reference_backend().fill(shape, std::vector(item_bytes, std::byte{1}), output.output(expected.data()));
    std::vector<std::byte> written(block.size());
    const MemoryHooks hooks{[](const std::byte* at, void* value, int bytes) { std::memcpy(value, at, bytes); },
                            [&](std::byte* at, const void* value, int bytes) {
                                std::byte* marks = &written.at(at - block.data());
                                CHECK(std::count(marks, marks + bytes, std::byte{0}) == bytes);
                                std::memset(marks, 1, bytes);
                                std::memcpy(at, value, bytes);
                            }};
    for (const Launch& launch : plan) run_on_host(launch, {.hooks = &hooks});
    CHECK(written == expected);
}

TEST_CASE(every_kernel_writes_each_element_once) {
    Random random(1);
    std::set<std::size_t> kernels_seen;
    for (int round = 0; round < 1200; ++round) {
        const Shape shape = random_gpu_shape(random, round % 8 == 0 ? 30'000 : 3000);
        if (shape.num_elements() == 0) continue;
        const std::int64_t item_bytes = round % 6 < 2 ? 8 : random_item_bytes(random);
        const Placement from = Placement::random(random, shape, item_bytes, Operand::MayRepeat);
        const Placement to = Placement::random(random, shape, item_bytes, Operand::Distinct);
        now_testing("round " + std::to_string(round) + ": " + shape.to_string() + " of " + std::to_string(item_bytes) +
                    " from " + from.to_string() + " to " + to.to_string());
        const Bytes input(random, from.block_bytes);
        const Bytes actual(random, to.block_bytes);
        const Bytes expected = actual;  // NOLINT(performance-unnecessary-copy-initialization): written through data().
        Plan plan;
        if (round % 12 == 0) {
            reference_backend().convert(shape, DType::Int64, from.input(input.data()), DType::Complex64,
                                        to.output(expected.data()));
            plan =
                plan_convert(shape, DType::Int64, from.input(input.data()), DType::Complex64, to.output(actual.data()));
        } else if (round % 12 == 1) {
            reference_backend().swap_bytes(shape, DType::Complex64, to.output(expected.data()));
            plan = plan_swap_bytes(shape, DType::Complex64, to.output(actual.data()));
        } else if (round % 4 == 2) {
            const std::vector item(item_bytes, std::byte{7});
            reference_backend().fill(shape, item, to.output(expected.data()));
            plan = plan_fill(shape, item, to.output(actual.data())).value();
        } else {
            reference_backend().copy(shape, item_bytes, from.input(input.data()), to.output(expected.data()));
            plan = plan_copy(shape, item_bytes, from.input(input.data()), to.output(actual.data()));
        }
        run_writing_once(plan, shape, item_bytes, to, actual);
        CHECK(actual == expected);
        for (const Launch& launch : plan) kernels_seen.insert(launch.index());
    }
    // FindDifference, ComparePairs and the four kernels of scans write no elements, and UpdateValues only some.
    CHECK(kernels_seen.size() == std::variant_size_v<Launch> - 7);
}

TEST_CASE(planes_are_transposed_in_tiles_of_every_shape) {
    Random random(3);
    std::set<std::uint32_t> shapes_seen;
    for (const std::int64_t rows : {2, 3, 7, 15, 31, 63, 127, 255, 511, 1023, 2047}) {
        const Shape shape{2, rows, 4096 / std::bit_ceil(static_cast<std::uint32_t>(rows)) * 3 - 1};
        const Layout turned = Layout::row_major({2, shape[2], rows}).transposed({0, 2, 1});
        const Placement from{turned.strides(), 0, shape.num_elements()};
        const Placement to{Layout::row_major(shape).strides(), 0, shape.num_elements()};
        now_testing(shape.to_string());
        const Bytes input(random, from.block_bytes);
        const Bytes output(random, to.block_bytes);
        const Plan plan = plan_copy(shape, 1, from.input(input.data()), to.output(output.data()));
        shapes_seen.insert(std::get<TransposePlanes<1>>(plan.at(0)).y.tile_bits);
        run_writing_once(plan, shape, 1, to, output);
        CHECK(reference_backend().equal(shape, DType::UInt8, from.input(input.data()), to.input(output.data())));
    }
    CHECK(*shapes_seen.begin() == 1 && *shapes_seen.rbegin() > 8 && shapes_seen.size() >= 8);
}

TEST_CASE(a_block_tallies_a_few_distinct_values_in_few_atomics) {
    constexpr std::uint32_t count = Reduce<SpreadFold>::items_per_thread * block_threads;
    Random random(4);
    for (const int distinct : {2, 16, 100}) {
        std::vector<std::int8_t> values(count);
        std::vector<std::int64_t> expected(1 << 16);
        for (std::int8_t& value : values) {
            value = static_cast<std::int8_t>(between(random, 1, distinct) - distinct / 2);
            ++expected[scan::bucket_of(value)];
        }
        std::vector<std::int64_t> counts(expected.size());
        SpreadFold::Partial partial;
        const SpreadFold fold{.scale = 1, .counts = reinterpret_cast<std::byte*>(counts.data()), .tally_scale = 1};
        const Indexer items{count, 1, {{{Divider::by(count), {1, 1}}}}};
        int stores = 0;
        const MemoryHooks hooks{[](const std::byte* at, void* value, int bytes) { std::memcpy(value, at, bytes); },
                                [&](std::byte* at, const void* value, int bytes) {
                                    ++stores;
                                    std::memcpy(at, value, bytes);
                                }};
        run_on_host(Reduce<SpreadFold>{1, reinterpret_cast<std::byte*>(values.data()), 0, format_of(DType::Int8), items,
                                       fold, reinterpret_cast<std::byte*>(&partial)},
                    {.hooks = &hooks});
        CHECK(counts == expected && (distinct > 16 || stores <= 4 * distinct + 3));
    }
}

TEST_CASE(division_by_multipliers_is_exact) {
    Random random(2);
    constexpr std::int64_t largest = (std::int64_t{1} << 31) - 1;
    for (int round = 0; round < 100'000; ++round) {
        const std::int64_t power = std::int64_t{1} << between(random, 0, 31);
        const std::int64_t divisor = std::clamp<std::int64_t>(
            round % 2 == 0 ? power + between(random, -2, 2) : between(random, 1, power), 1, largest);
        const std::int64_t multiple = between(random, 1, largest / divisor) * divisor;
        const std::int64_t last = largest / divisor * divisor;
        for (const std::int64_t value :
             {std::int64_t{0}, divisor - 1, multiple - 1, multiple, last - 1, last, largest}) {
            CHECK(Divider::by(divisor).divide(value) == value / divisor);
        }
    }
}

// No memory is at these addresses.
auto* const far_input = reinterpret_cast<std::byte*>(std::uintptr_t{1} << 50);
auto* const far_output = reinterpret_cast<std::byte*>(std::uintptr_t{1} << 52);

Dims in_bytes(Dims strides, std::int64_t item_bytes) {
    for (std::int64_t& stride : strides) stride *= item_bytes;
    return strides;
}

Plan plan_packing(const Layout& from, std::int64_t item_bytes) {
    return plan_copy(from.shape(), item_bytes,
                     {far_input + from.offset() * item_bytes, in_bytes(from.strides(), item_bytes)},
                     {far_output, in_bytes(Layout::row_major(from.shape()).strides(), item_bytes)});
}

std::int64_t bytes_moved_by(const Launch& launch) {
    return std::visit(
        [](const auto& kernel) -> std::int64_t {
            using Kernel = std::decay_t<decltype(kernel)>;
            if constexpr (requires { typename Kernel::Cell; }) {
                return std::int64_t{kernel.x.count} * kernel.y.count * sizeof(typename Kernel::Cell);
            } else if constexpr (requires { kernel.planes; }) {
                return std::int64_t{kernel.x.size} * kernel.y.size * kernel.planes.count * Kernel::Tile::row_bytes;
            }
            return 0;
        },
        launch);
}

template <int Width>
std::int64_t bytes_copied_by(const Launch& launch) {
    const auto* copy = std::get_if<Copy<Width>>(&launch);
    return copy != nullptr ? std::int64_t{copy->words.count} * Width : 0;
}

/// Runs a few blocks of each launch, in a memory where every byte follows from its address.
void check_huge_copy(const Layout& from, std::int64_t item_bytes) {
    now_testing(from.to_string() + " of " + std::to_string(item_bytes));
    const auto byte_at = [](std::int64_t offset) { return std::byte((offset * 0x9e3779b97f4a7c15U) >> 56); };
    std::int64_t lowest = std::numeric_limits<std::int64_t>::max();
    std::int64_t highest = -1;
    const MemoryHooks hooks{[&](const std::byte* at, void* value, int bytes) {
                                for (int k = 0; k < bytes; ++k)
                                    static_cast<std::byte*>(value)[k] = byte_at(at + k - far_input);
                            },
                            [&](std::byte* at, const void* value, int bytes) {
                                for (std::int64_t k = 0, offset = at - far_output; k<bytes; k += bytes> 4 ? 5 : 1) {
                                    const std::int64_t position =
                                        from.position_of(from.shape().unravel((offset + k) / item_bytes));
                                    CHECK(static_cast<const std::byte*>(value)[k] ==
                                          byte_at(position * item_bytes + (offset + k) % item_bytes));
                                }
                                lowest = std::min<std::int64_t>(lowest, at - far_output);
                                highest = std::max<std::int64_t>(highest, at + bytes - far_output);
                            }};
    std::int64_t moved_bytes = 0;
    for (const Launch& launch : plan_packing(from, item_bytes)) {
        const std::uint32_t blocks = blocks_of(launch);
        for (const std::uint32_t block : {0U, (blocks - 1) / 2, blocks / 2, blocks - 1}) {
            run_on_host(launch, {.hooks = &hooks, .only_block = block});
        }
        moved_bytes += bytes_moved_by(launch) + bytes_copied_by<1>(launch) + bytes_copied_by<4>(launch) +
                       bytes_copied_by<16>(launch);
    }
    CHECK(lowest == 0 && highest == from.num_elements() * item_bytes && moved_bytes == highest);
}

TEST_CASE(indices_and_offsets_pass_two_to_the_31_and_32) {
    for (const std::int64_t power : {std::int64_t{1} << 30, std::int64_t{1} << 31, std::int64_t{1} << 32}) {
        for (const std::int64_t count : {power - 1, power, power + 1}) {
            check_huge_copy(Layout({count}, {1}), 1);
            check_huge_copy(Layout({count}, {-1}, count - 1), 1);
            check_huge_copy(Layout({count}, {3}), 4);
        }
    }
    check_huge_copy(Layout::column_major({65'537, 65'539}), 1);
    check_huge_copy(Layout::column_major({65'536, 65'544}), 1);
    check_huge_copy(Layout::column_major({32'768, 65'540}), 4);
    check_huge_copy(Layout::column_major({3, 1'431'655'766}), 2);
    check_huge_copy(Layout::row_major({1291, 1297, 1301}).transposed({1, 2, 0}), 8);
    check_huge_copy(Layout::column_major(Dims(max_rank, 2)), 1);
    check_huge_copy(Layout({70'000, 70'001}, {1, 0}), 1);
}

template <class Kernel>
bool is_packed_by(const Layout& from, std::int64_t item_bytes) {
    return std::holds_alternative<Kernel>(plan_packing(from, item_bytes).front());
}

TEST_CASE(the_layout_chooses_the_kernel) {
    const Layout cube = Layout::row_major({64, 64, 64});
    CHECK(std::get<Copy<16>>(plan_packing(cube, 1).at(0)).words.rank == 1);
    CHECK(is_packed_by<Copy<16>>(Layout::row_major({1001}), 1));
    CHECK(is_packed_by<Copy<16>>(cube.transposed({1, 0, 2}), 2));
    CHECK(is_packed_by<Copy<4>>(Layout({1000}, {1}, 1), 4));
    CHECK(is_packed_by<Copy<4>>(Layout({64, 64}, {1, 0}), 4));
    CHECK(is_packed_by<Transpose<1, 8>>(cube.transposed(), 1));
    CHECK(is_packed_by<Transpose<2, 8>>(cube.transposed({0, 2, 1}), 2));
    CHECK(is_packed_by<Transpose<4, 4>>(Layout({64, 64}, {-1, 64}, 63), 4));
    CHECK(is_packed_by<TransposePlanes<4>>(Layout::column_major({63, 65}), 4));
    CHECK(is_packed_by<TransposePlanes<1>>(Layout::row_major({9, 5001, 3}).transposed({0, 2, 1}), 1));
    CHECK(is_packed_by<TransposePlanes<2>>(Layout::row_major({9, 3, 5001}).transposed({0, 2, 1}), 2));
    CHECK(is_packed_by<Transpose<4, 1>>(Layout::row_major({999, 5, 7}).transposed({0, 2, 1}), 4));
    CHECK(is_packed_by<Transpose<4, 1>>(Layout::column_major({9, 9, 9, 9}), 4));
    CHECK(is_packed_by<Transpose<4, 4>>(Layout::row_major({64, 64, 4}).transposed({1, 0, 2}), 1));
    // Three channels get a thin tile, not a square one that is nearly empty.
    CHECK(std::get<TransposePlanes<4>>(plan_packing(Layout::column_major({3, 1 << 20}), 4).at(0)).y.tile_bits == 2);
}

template <class Kernel>
void check_banks() {
    constexpr std::uint32_t tile_bits = std::countr_zero(Kernel::tile_cells);
    constexpr std::uint32_t banks = 1U << Kernel::bank_bits;
    static_assert(banks * sizeof(typename Kernel::Slot) == 128);
    Kernel kernel{};
    for (kernel.y_bits = 0; kernel.y_bits <= tile_bits; ++kernel.y_bits) {
        kernel.x_bits = tile_bits - kernel.y_bits;
        std::set<std::uint32_t> slots;
        for (std::uint32_t first = 0; first < Kernel::tile_cells; first += banks) {
            std::uint64_t along_y = 0;
            std::uint64_t along_x = 0;
            for (std::uint32_t nth = first; nth < first + banks; ++nth) {
                const std::uint32_t turned = (nth % (1U << kernel.x_bits) << kernel.y_bits) + (nth >> kernel.x_bits);
                along_y |= std::uint64_t{1} << kernel.slot_of(nth) % banks;
                along_x |= std::uint64_t{1} << kernel.slot_of(turned) % banks;
                slots.insert(kernel.slot_of(nth));
            }
            CHECK(std::popcount(along_y) == banks && std::popcount(along_x) == banks);
        }
        CHECK(slots.size() == Kernel::tile_cells && *slots.rbegin() < Kernel::tile_cells);
    }
}

TEST_CASE(tiles_of_every_shape_have_no_bank_conflicts) {
    check_banks<Transpose<1, 1>>();
    check_banks<Transpose<8, 1>>();
    check_banks<Transpose<16, 1>>();
    check_banks<Transpose<1, 8>>();
    check_banks<Transpose<4, 4>>();
}

TEST_CASE(the_host_refuses_what_a_gpu_would) {
    CHECK(throws(ErrorKind::Device, "misaligned", [] { run_on_host(Fill<16>{1, far_output + 8, {}, {}}); }));
    CHECK(throws(ErrorKind::Device, "configuration", [] { run_on_host(Fill<16>{0, far_output, {}, {}}); }));
}

}  // namespace
}  // namespace loupe::test
