// What many edits cost: making them, and reading the tiles of a screen under them.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <random>

#include "core/analysis/tile.h"
#include "core/edit/statement.h"
#include "core/source/memory_source.h"
#include "tests/bench/race.h"

namespace loupe {
namespace {

constexpr std::int64_t edit_count = 100'000;
const Shape edited_shape{4096, 4096};

SourcePtr edited_storage() {
    Tensor values = Tensor::uninitialized(edited_shape);
    std::mt19937 random(1);
    std::normal_distribution<float> normal;
    std::generate_n(values.view().as_float(), values.view().size(), [&] { return normal(random); });
    return std::make_shared<MemorySource>(std::move(values));
}

/// Fills of `side` × `side` cells anywhere in the top left corner of that shape. Returns the seconds that they took.
double make_edits(Draft& draft, std::int64_t count, const Shape& within, std::int64_t side) {
    std::mt19937_64 random(static_cast<std::uint64_t>(draft.unsaved_count()));
    std::normal_distribution<float> normal;
    const auto along = [&](int axis) {
        return Range{static_cast<std::int64_t>(random() % static_cast<std::uint64_t>(within[axis] - side + 1)), side};
    };
    const ViewMap x(edited_shape, DType::Float32);
    const auto start = std::chrono::steady_clock::now();
    for (std::int64_t i = 0; i < count; ++i) draft.fill(x.slice({along(0), along(1)}), normal(random));
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void read_screen(const Draft& draft, const Shape& screen, const char* view) {
    const Sheet sheet(draft.snapshot(), ViewExpression::parse(view).apply(ViewMap(edited_shape, DType::Float32)));
    for (std::int64_t row = 0; row < screen[0]; row += TileKey::side) {
        for (std::int64_t column = 0; column < screen[1]; column += TileKey::side)
            benchmark::DoNotOptimize(Tile::read(sheet, {{row, TileKey::side}, {column, TileKey::side}}, {}));
    }
}

void add_screen(const std::string& name, const Shape& screen, const Shape& within, std::int64_t side,
                const char* view) {
    add_race("edits/screen of " + join(screen.dims(), "x") + ", " + name, [=](benchmark::State& state) {
        static const SourcePtr storage = edited_storage();
        const Draft plain(storage);
        Draft edited(storage);
        state.counters["us_per_edit_of_1000"] = make_edits(edited, 1000, within, side) * 1e3;
        state.counters["us_per_edit"] = make_edits(edited, edit_count - 1000, within, side) * 1e6 / (edit_count - 1000);
        race(
            state, [&] { read_screen(edited, screen, view); }, [&] { read_screen(plain, screen, view); });
    });
}

/// Reads the whole tensor, in the blocks of a save.
void add_statement(const char* text) {
    add_race(std::string("edits/reading under ") + text, [=](benchmark::State& state) {
        const SourcePtr storage = edited_storage();
        Draft draft(storage);
        Statement::parse(text).apply(draft, ViewMap(edited_shape, DType::Float32));
        Tensor block = Tensor::uninitialized({256, edited_shape[1]});
        const auto read = [&](const Source& source) {
            for (std::int64_t row = 0; row < edited_shape[0]; row += block.shape()[0])
                source.read({{row, block.shape()[0]}, {0, edited_shape[1]}}, block.view());
        };
        race(
            state, [&] { read(*draft.snapshot()); }, [&] { read(*storage); });
    });
}

}  // namespace

void add_edit_benchmarks() {
    // A heat map of a cell to a pixel, and one so close that nearly half of its cells have an edit.
    const Shape wide{1024, 1920};
    const Shape close{384, 640};
    add_screen("cells all over the tensor", wide, edited_shape, 1, "x");
    add_screen("cells all over the tensor, transposed", wide, edited_shape, 1, "x.T");
    add_screen("4x4 blocks all over the tensor", wide, edited_shape, 4, "x");
    add_screen("cells all on it", wide, wide, 1, "x");
    add_screen("cells all on it", close, close, 1, "x");
    for (const char* text : {"x *= 0.5", "x[x > 1] = 1", "x -= x[0]"}) add_statement(text);

    benchmark::RegisterBenchmark(
        "edits/paste of a million cells",
        [](benchmark::State& state) {
            std::mt19937 random(1);
            std::vector<std::string> cells(1'000'000);
            for (std::string& cell : cells) cell = std::to_string(std::normal_distribution<double>()(random));
            const ViewExpression view = ViewExpression::parse("x[:1000, :1000]");
            Draft draft(edited_storage());
            while (state.KeepRunning()) {
                Statement::parse(Statement::write(view, Operator::Assign, {1000, 1000}, cells, DType::Float32))
                    .apply(draft, ViewMap(edited_shape, DType::Float32));
            }
        })
        ->Iterations(3)
        ->Unit(benchmark::kMillisecond);
}

}  // namespace loupe
