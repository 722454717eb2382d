#include "core/edit/draft.h"

#include <QTest>

#include <thread>

#include "core/source/memory_source.h"
#include "core/view/expression.h"
#include "core/view/view_source.h"
#include "tests/support/counting_source.h"
#include "tests/support/dense_view.h"
#include "tests/support/failure.h"
#include "tests/support/source_conformance.h"

using namespace loupe;
using test::CountingSource;
using test::DenseView;
using test::pick;

namespace {

ViewMap map_of(const Draft& draft, std::string_view expression) {
    return ViewExpression::parse(expression).apply(ViewMap(draft.snapshot()->shape()));
}

Dims values_through(const Draft& draft, std::string_view expression) {
    return test::values_of(*make_view(draft.snapshot(), map_of(draft, expression)));
}

/// A draft beside the plain model of one: every state in full, and the file's values.
class ModelledDraft {
public:
    explicit ModelledDraft(const Shape& shape)
        : shape_(shape),
          draft_(std::make_shared<CountingSource>(shape)),
          states_{DenseView::identity(shape).positions},
          file_(states_[0]) {}

    const Draft& draft() const { return draft_; }
    const Dims& values() const { return states_[cursor_]; }

    void take_random_step(std::mt19937_64& random) {
        const std::int64_t choice = pick(random, 0, 9);
        if (choice < 5) {
            fill(DenseView::random(shape_, 5, random));
        } else if (choice < 8) {
            QCOMPARE(draft_.undo().has_value(), cursor_ > 0);
            if (cursor_ > 0) --cursor_;
        } else if (choice == 8) {
            QCOMPARE(draft_.redo().has_value(), cursor_ + 1 < states_.size());
            if (cursor_ + 1 < states_.size()) ++cursor_;
        } else {
            save();
        }
    }

private:
    void fill(const DenseView& view) {
        draft_.fill(map_of(draft_, view.expression), --next_value_);
        states_.resize(++cursor_);
        states_.push_back(Dims(states_.back()));
        for (const std::int64_t position : view.positions) states_.back()[position] = next_value_;
    }

    /// As a format does it: only what the snapshot says it touches is written.
    void save() {
        const auto snapshot = draft_.snapshot();
        const SourcePtr mask = snapshot->unsaved_mask();
        const Dims marked = mask ? test::values_of(*mask) : Dims(file_.size());
        for (std::int64_t i = 0; i < std::ssize(file_); ++i) {
            if (file_[i] == values()[i]) continue;
            QVERIFY(marked[i] == 1 && snapshot->touches(Region::element(shape_.unravel(i))));
            file_[i] = values()[i];
        }
        draft_.rebase(std::make_shared<MemorySource>(Tensor::from_data_and_shape(file_, shape_)), *snapshot);
        QVERIFY(!draft_.is_modified());
    }

    Shape shape_;
    Draft draft_;
    std::vector<Dims> states_;
    std::size_t cursor_ = 0;
    Dims file_;
    std::int64_t next_value_ = 0;
};

}  // namespace

class DraftTest : public QObject {
    Q_OBJECT

private slots:
    void random_edits_undos_and_saves_match_the_dense_model() {
        std::mt19937_64 random(1);
        for (int round = 0; round < 60; ++round) {
            const Shape shape = test::random_shape(random);
            ModelledDraft model(shape);
            for (int step = 0; step < 20; ++step) {
                model.take_random_step(random);
                DenseView view = DenseView::random(shape, 4, random);
                for (std::int64_t& position : view.positions) position = model.values()[position];
                QVERIFY2(values_through(model.draft(), view.expression) == view.positions, view.expression.c_str());
            }
            if (round % 6 == 0)
                test::check_source_conformance(*model.draft().snapshot(), {model.values().data(), shape, DType::Int64});
        }
    }

    void scattered_fills_match_the_dense_model() {
        // Long strides over large sizes make selections of too many regions to list.
        std::mt19937_64 random(2);
        const Shape shape{601, 600};
        for (const std::int64_t step : {599, 601, 307, 1193}) {
            for (const bool transposed : {false, true}) {
                Draft draft(std::make_shared<MemorySource>(Tensor::zeros(shape, DType::Int64)));
                draft.fill(
                    map_of(draft, (transposed ? "x.T.ravel()[5::" : "x.ravel()[5::") + std::to_string(step) + "]"), 1);
                Dims wanted(601 * 600);
                for (std::int64_t i = 5; i < std::ssize(wanted); i += step)
                    wanted[transposed ? i % 601 * 600 + i / 601 : i] = 1;
                QCOMPARE(test::values_of(*draft.snapshot()), wanted);
                for (int round = 0; round < 50; ++round) {
                    const Region part{{pick(random, 0, 500), 20, pick(random, 1, 5)},
                                      {pick(random, 0, 500), 30, pick(random, 1, 3)}};
                    QVERIFY(draft.snapshot()->read(part).view().compare(
                        ConstTensorView(wanted.data(), shape, DType::Int64).slice(part)));
                }
            }
        }
    }

    void filling_a_trillion_elements_reads_nothing() {
        const auto base = std::make_shared<CountingSource>(Shape{1'000'000, 1'000'000});
        Draft draft(base);
        draft.fill(map_of(draft, "x[:, 1:]"), -1);
        draft.fill(map_of(draft, "x.T.reshape(-1)[::1000001]"), -2);
        QCOMPARE(values_through(draft, "x[-2:, -2:]"), (Dims{-2, -1, -1, -2}));
        QCOMPARE(base->bytes_read(), 0);
        QCOMPARE(values_through(draft, "x[1, :3]"), (Dims{1'000'000, -2, -1}));
        QCOMPARE(base->bytes_read(), 3 * 8);
    }

    void a_diagonal_touches_only_the_blocks_on_it() {
        Draft draft(std::make_shared<CountingSource>(Shape{1'000'000, 1'000'000}));
        draft.fill(map_of(draft, "x.ravel()[::1000001]"), 0);
        QVERIFY(draft.snapshot()->touches({{512'000, 256}, {512'000, 256}}));
        QVERIFY(!draft.snapshot()->touches({{512'000, 256}, {512'256, 256}}));
    }

    void a_read_meets_only_the_edits_near_it() {
        std::mt19937_64 random(3);
        const Shape shape{300, 300};
        Draft draft(std::make_shared<CountingSource>(shape));
        std::vector<Dims> cells;
        for (int i = 0; i < 3000; ++i) {
            cells.push_back({pick(random, 0, 299), pick(random, 0, 299)});
            draft.fill(ViewMap(shape).slice(Region::element(cells.back())), -i);
        }
        for (int i = 0; i < 700; ++i) {
            QCOMPARE(draft.undo(), shape.ravel(cells.back()));
            cells.pop_back();
        }
        Dims wanted = DenseView::identity(shape).positions;
        for (std::int64_t i = 0; i < std::ssize(cells); ++i) wanted[shape.ravel(cells[i])] = -i;
        QCOMPARE(test::values_of(*draft.snapshot()), wanted);
        QCOMPARE(std::ssize(draft.snapshot()->edits().touching({{0, 30}, {0, 30}}, 0)),
                 std::ranges::count_if(cells, [](const Dims& cell) { return cell[0] < 30 && cell[1] < 30; }));
    }

    void snapshots_stay_as_they_were() {
        Draft draft(std::make_shared<CountingSource>(Shape{64}));
        draft.fill(map_of(draft, "x"), 0);
        std::jthread editor([&] {
            for (int i = 1; i < 600; ++i) draft.fill(map_of(draft, "x"), i);
        });
        for (int i = 0; i < 200; ++i) {
            const auto snapshot = draft.snapshot();
            QCOMPARE(test::values_of(*snapshot), Dims(64, snapshot->edits().size() - 1));
        }
    }

    void edits_during_a_save_stay_unsaved() {
        Draft draft(std::make_shared<CountingSource>(Shape{3}));
        draft.fill(map_of(draft, "x[0]"), 7);
        const auto saving = draft.snapshot();
        draft.fill(map_of(draft, "x[1]"), 8);
        draft.rebase(std::make_shared<MemorySource>(saving->read({{0, 3}})), *saving);
        QCOMPARE(draft.unsaved_count(), 1);
        QCOMPARE(test::values_of(*draft.snapshot()->unsaved_mask()), (Dims{0, 1, 0}));
        draft.revert();
        QCOMPARE(values_through(draft, "x"), (Dims{7, 1, 2}));
        QVERIFY(!draft.can_redo());
    }

    void a_refused_or_empty_fill_is_no_step() {
        Draft draft(std::make_shared<CountingSource>(Shape{3}));
        QVERIFY(test::fails_with(ErrorKind::InvalidArgument, "whole", [&] { draft.fill(map_of(draft, "x"), 0.5); }));
        draft.fill(map_of(draft, "x[3:]"), 1);
        QVERIFY(!draft.can_undo());
    }
};

QTEST_APPLESS_MAIN(DraftTest)
#include "draft_test.moc"
