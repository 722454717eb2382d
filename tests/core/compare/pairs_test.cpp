#include <QTest>

#include <map>

#include "core/compare/outcome.h"
#include "core/document/document.h"
#include "core/source/memory_source.h"
#include "tests/support/failure.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::compare;
using namespace loupe::test;

namespace {

std::vector<Entry> named(std::initializer_list<std::string> names) {
    std::vector<Entry> entries;
    for (const std::string& name : names) entries.push_back({.name = name, .is_interpretation = name.ends_with(')')});
    return entries;
}

QString text_of(const std::vector<Pair>& pairs) {
    QStringList words;
    for (const Pair& pair : pairs)
        words << QString::fromStdString((pair.a ? pair.a->name : "-") + "=" + (pair.b ? pair.b->name : "-"));
    return words.join(' ');
}

QString hint_for(const std::vector<Entry>& a, const std::vector<Entry>& b) {
    const auto hint = detect_prefixes(pair_up(a, b));
    if (!hint) return "none";
    return QString::fromStdString(hint->prefixes.a + "=" + hint->prefixes.b + " " + std::to_string(hint->pair_count));
}

struct Item {
    std::string name;
    std::string shape;
    std::vector<float> values;
    std::string dtype = "F32";
};

std::shared_ptr<Document> checkpoint(const ScratchFolder& folder, const char* name, const std::vector<Item>& items) {
    std::string header;
    std::string data;
    for (const Item& item : items) {
        header += (header.empty() ? "{'" : ",'") + item.name + "':{'dtype':'" + item.dtype + "','shape':[" +
                  item.shape + "],'data_offsets':[" + std::to_string(data.size());
        data += bytes_of(item.values);
        header += "," + std::to_string(data.size()) + "]}";
    }
    return Document::open(folder.write(name, safetensors_bytes(header + "}", data)), std::make_shared<ChunkCache>());
}

std::vector<Outcome> outcomes_of(const Side& a, const Side& b, const std::vector<Pair>& pairs) {
    std::vector<Outcome> outcomes(pairs.size());
    Progress progress;
    compare_pairs(a, b, pairs, {}, progress,
                  [&](std::size_t position, Outcome outcome) { outcomes[position] = std::move(outcome); });
    if (progress.fraction().value_or(1) != 1) throw std::logic_error("the progress did not reach its end");
    return outcomes;
}

}  // namespace

class PairsTest : public QObject {
    Q_OBJECT

private slots:
    void tensors_pair_by_hand_by_prefix_and_by_name() {
        const auto a = named({"m.w", "m.b", "step", "old", "w (dense)"});
        const auto b = named({"new", "b", "w", "step", "w (dense)"});
        QCOMPARE(text_of(pair_up(a, b)), "m.w=- m.b=- step=step old=- -=new -=b -=w");
        QCOMPARE(text_of(pair_up(a, b, {{"m.", ""}})), "m.w=w m.b=b step=step old=- -=new");
        QCOMPARE(
            text_of(pair_up(a, b, {{"m.", ""}, {{"old", "b"}, {"gone", "new"}, {"w (dense)", "w"}, {"old", "new"}}})),
            "m.w=- m.b=- step=step old=b w (dense)=w -=new");
        QCOMPARE(text_of(pair_up(named({""}), named({"w", "w (dense)"}))), "=w");
        QCOMPARE(text_of(pair_up(named({"a"}), named({"b", "c"}))), "a=- -=b -=c");
    }

    void a_prefix_is_detected() {
        QCOMPARE(hint_for(named({"module.fc.w", "module.fc.b", "x"}), named({"fc.w", "fc.b"})), "module.= 2");
        QCOMPARE(hint_for(named({"h.0.w", "h.1.w"}), named({"state/model.h.0.w", "state/model.h.1.w"})),
                 "=state/model. 2");
        QCOMPARE(hint_for(named({"a/w", "a/b", "c/w"}), named({"z/w", "z/b"})), "a/=z/ 2");
        QCOMPARE(hint_for(named({"a", "b"}), named({"a", "c"})), "none");
        std::vector<Entry> a;
        std::vector<Entry> b;
        for (int layer = 0; layer < 20'000; ++layer) {
            a.push_back({"model.h." + std::to_string(layer) + ".weight"});
            b.push_back({"h." + std::to_string(layer) + ".weight"});
        }
        QCOMPARE(hint_for(a, b), "model.= 20000");
    }

    void a_transposition_is_suggested() {
        QCOMPARE(suggested_view("", {2, 3}, {3, 2}).value(), "x.T");
        QCOMPARE(suggested_view("[0]", {2, 3, 4}, {4, 2, 3}).value(), "x[0].transpose(2, 0, 1)");
        QCOMPARE(suggested_view("", {2, 3, 4}, {4, 3, 2}).value(), "x.T");
        QCOMPARE(suggested_view("", {3, 3, 8}, {3, 8, 3}).value(), "x.transpose(0, 2, 1)");
        QVERIFY(!suggested_view("", {2, 3}, {2, 3}) && !suggested_view("", {2, 3}, {6}));
    }

    void every_pair_gets_its_verdict() {
        const ScratchFolder folder;
        Side a = present_side(checkpoint(folder, "a",
                                         {{"same", "1", {1}},
                                          {"zero", "1", {0}},
                                          {"near", "1", {1}},
                                          {"far", "1", {1}},
                                          {"nan", "1", {1}},
                                          {"turned", "1,2", {1, 2}},
                                          {"gone", "1", {1}},
                                          {"view", "1", {1}},
                                          {"text", "1", {1}}}));
        const Side b = present_side(checkpoint(folder, "b",
                                               {{"same", "1", {1}},
                                                {"zero", "1", {0}, "I32"},
                                                {"near", "1", {2}},
                                                {"far", "1", {9}},
                                                {"nan", "1", {NAN}},
                                                {"turned", "2,1", {1, 2}},
                                                {"new", "1", {1}},
                                                {"view", "1", {1}},
                                                {"text", "1", {1}}}));
        a.open = [open = a.open](const std::string& name, const std::string& view) {
            return name == "text" ? std::make_shared<MemorySource>(Tensor::zeros({1}, DType::String))
                                  : open(name, view);
        };
        std::vector<Pair> pairs = pair_up(a.entries, b.entries);
        std::ranges::find(pairs, "view", &Pair::name)->view_b = "x[5]";
        const std::vector<Outcome> outcomes = outcomes_of(a, b, pairs);
        std::multimap<Outcome, std::string, decltype(&is_worse)> ranked(is_worse);
        for (std::size_t i = 0; i < pairs.size(); ++i) ranked.emplace(outcomes[i], pairs[i].name());
        std::string told;
        for (const auto& [outcome, name] : ranked)
            told += name + ": " + std::string(to_string(outcome.verdict)) +
                    (outcome.suggested_view_b.empty() ? "" : " by " + outcome.suggested_view_b) + ", ";
        QCOMPARE(told.c_str(),
                 "view: unreadable, text: incomparable, turned: shapes differ by x.T, nan: differs, far: differs, "
                 "near: differs, "
                 "gone: only in A, new: only in B, zero: dtypes differ, same: equal, ");
        QVERIFY(ranked.begin()->first.reason.starts_with(b.file_name + ": "));
        QCOMPARE(std::ranges::count_if(outcomes, &Outcome::is_equal), 2);

        Progress cancelled;
        cancelled.cancel();
        QVERIFY(fails_with(ErrorKind::Cancelled, "", [&] { compare_pairs(a, b, pairs, {}, cancelled, {}); }));
    }

    void unsaved_steps_compare_with_the_file() {
        const ScratchFolder folder;
        const auto document = checkpoint(
            folder, "a",
            {{"edited", "2", {1, 2}}, {"kept", "1", {1}}, {"old", "1", {1}}, {"gone", "1", {1}}, {"cast", "1", {1}}});
        QVERIFY(unsaved_pairs(*document, present_side(document), saved_side(*document)).empty());
        document->apply(Step{Step::Kind::Statement, "edited", "x[1] = 5"});
        QCOMPARE(text_of(unsaved_pairs(*document, present_side(document), saved_side(*document))), "edited=edited");
        document->apply(Step{Step::Kind::Rename, "old", "new"});
        document->apply(Step{Step::Kind::Delete, "gone"});
        document->apply(Step{Step::Kind::Duplicate, "kept", "copy"});
        document->apply(Step{Step::Kind::Statement, "cast", "x = x.astype('float16')"});

        const Side present = present_side(document);
        const Side saved = saved_side(*document);
        const std::vector<Pair> pairs = unsaved_pairs(*document, present, saved);
        QCOMPARE(text_of(pairs), "edited=edited new=old cast=cast copy=- -=gone");
        const std::vector<Outcome> outcomes = outcomes_of(present, saved, pairs);
        QVERIFY(outcomes[0].figures->max_abs->value == 3 && outcomes[0].figures->worst_mismatch == Dims{1});
        QVERIFY(outcomes[1].verdict == Verdict::Equal && outcomes[2].verdict == Verdict::DTypesDiffer);
    }
};

QTEST_APPLESS_MAIN(PairsTest)
#include "pairs_test.moc"
