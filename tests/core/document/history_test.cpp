#include <QTest>

#include "core/document/attribute_value.h"
#include "core/document/disk_watch.h"
#include "core/document/export.h"
#include "core/document/history_text.h"
#include "core/document/recovery.h"
#include "core/edit/statement.h"
#include "core/source/chunk_cache.h"
#include "tests/core/document/saving_support.h"
#include "tests/support/failure.h"

using namespace loupe;
using namespace loupe::test;
using Kind = Step::Kind;

namespace fs = std::filesystem;

namespace {

/// "a", "g/b" and "g/c" in the format of `name`.
std::shared_ptr<Document> sample_in(const ScratchFolder& folder, const std::string& name) {
    Progress progress;
    const auto model = document_at(folder.write("source", letters_model({{"a", "aaaa"}, {"g/b", "bb"}, {"g/c", "c"}})));
    export_document(*model, {folder / name}, progress);
    return document_at(folder / name);
}

std::string letters_of(const OpenTensor& tensor) {
    return bytes_of(tensor.source(tensor.map)->read_all().view());
}

std::string attribute_of(const Document& document, const std::string& name, const std::string& key) {
    for (const Attribute& one : document.container()->attributes(name)) {
        if (one.name == key) return one.value;
    }
    return "none";
}

/// File times may be coarser than a test is quick.
void age(const fs::path& path) {
    fs::last_write_time(path, fs::last_write_time(path) - std::chrono::seconds(5));
}

}  // namespace

class HistoryTest : public QObject {
    Q_OBJECT

private slots:
    void one_history_runs_across_tensors_and_structure_data() {
        QTest::addColumn<QString>("name");
        for (const char* name : {"a.safetensors", "a.npz", "a.h5", "a.zarr"}) QTest::addRow("%s", name) << name;
    }

    void one_history_runs_across_tensors_and_structure() {
        QFETCH(QString, name);
        const ScratchFolder folder;
        const auto document = sample_in(folder, name.toStdString());
        const std::vector<std::pair<Step, std::string>> steps{
            {{Kind::Statement, "a", "x[1] += 1"}, "a=abaa g/b=bb g/c=c"},
            {{Kind::Duplicate, "a", "h/d"}, "a=abaa g/b=bb g/c=c h/d=abaa"},
            {{Kind::Statement, "a", "x[0] = 88"}, "a=Xbaa g/b=bb g/c=c h/d=abaa"},
            {{Kind::Delete, "g/c"}, "a=Xbaa g/b=bb h/d=abaa"},
            {{Kind::Rename, "a", "g/c"}, "g/b=bb g/c=Xbaa h/d=abaa"},
            {{Kind::Rename, "/g/b", "a"}, "a=bb g/c=Xbaa h/d=abaa"},
            {{Kind::Statement, "g/c", "x = x[::-1][1:]"}, "a=bb g/c=abX h/d=abaa"},
            {{Kind::Statement, "g/c", "x[...] += 1"}, "a=bb g/c=bcY h/d=abaa"},
            {{Kind::Add, "n", "full((2,), 110, 'uint8')"}, "a=bb g/c=bcY h/d=abaa n=nn"},
            {{Kind::Rename, "h", "k"}, "a=bb g/c=bcY k/d=abaa n=nn"},
            {{Kind::Statement, "a", "x[1] += 1"}, "a=bc g/c=bcY k/d=abaa n=nn"},
        };
        for (const auto& [step, content] : steps) {
            QVERIFY(document->apply(step).has_changed);
            QCOMPARE(content_of(*document).c_str(), content.c_str());
        }
        QCOMPARE(document->unsaved_edit_count(), std::ssize(steps));
        for (const int position : {3, 10, 1, 7, 11}) {
            document->go_to(position);
            QCOMPARE(content_of(*document), steps[position - 1].second);
        }
        QCOMPARE(document->step_in_words(5), "Rename 'g/b' to 'a'");

        const OpenTensor edited = document->open_tensor("a");
        const OpenTensor replaced = document->open_tensor("g/c");
        save_with(*document);
        QCOMPARE(content_of(*document_at(document->path())).c_str(), steps.back().second.c_str());
        QCOMPARE(content_of(*document), steps.back().second);
        QVERIFY(document->is_current(edited) && document->is_current(replaced) && !document->is_modified());
        QCOMPARE(letters_of(edited) + letters_of(replaced), "bcbcY");
        QCOMPARE(document->positions().size, 0);
    }

    void an_open_tensor_is_followed_and_a_stale_one_refused() {
        const ScratchFolder folder;
        const auto document = sample_in(folder, "a.zarr");
        const OpenTensor tensor = document->open_tensor("g/b");
        QCOMPARE(document->apply(tensor, Statement::parse("x[1] = 88")).position, 1);
        QVERIFY(document->apply({Kind::Rename, "g", "h"}).changes_structure);
        QCOMPARE(document->present_name(tensor), "h/b");
        QVERIFY(fails_with(ErrorKind::InvalidArgument, "renamed",
                           [&] { document->apply(tensor, Statement::parse("x[0] = 1")); }));
        document->apply({Kind::Delete, "h"});
        QVERIFY(!document->present_name(tensor));
        QCOMPARE(content_of(*document), "a=aaaa");
        const StepEffect effect = document->go_to(0);
        QVERIFY(effect.changes_structure && effect.name == "g/b" && effect.draft == tensor.draft &&
                effect.position == 1);
        QVERIFY(document->is_current(tensor));
    }

    void refuses_steps_that_do_not_fit() {
        const ScratchFolder folder;
        const auto document = sample_in(folder, "a.zarr");
        const std::vector<std::pair<Step, const char*>> refusals{
            {{Kind::Rename, "a", "g"}, "is taken"},
            {{Kind::Rename, "z", "y"}, "no tensor or group 'z'"},
            {{Kind::Rename, "g", "g/h"}, "into itself"},
            {{Kind::Duplicate, "g/b", "a/b"}, "'a' is not a group"},
            {{Kind::Rename, "a", "b//c"}, "cannot be a name"},
            {{Kind::Add, "n", "x.T"}, "a new tensor is"},
            {{Kind::RemoveAttribute, "a", "k"}, "no attribute 'k'"},
            {{Kind::Rename, "a", ".."}, "cannot rename"},
        };
        for (const auto& refusal : refusals) {
            const auto error = failure_of([&] { document->apply(refusal.first); });
            QVERIFY2(error && std::string_view(error->what()).find(refusal.second) != std::string_view::npos,
                     refusal.second);
        }
        QCOMPARE(document->positions().size, 0);
        take(*document, "a", "x[...] *= 3");
        QVERIFY(document->needs_check());
        QVERIFY(fails_with(ErrorKind::InvalidArgument, "*= 3", [&] { save_with(*document); }));
        QVERIFY(document->undo().has_changed);
    }

    void attributes_are_set_copied_and_removed() {
        const ScratchFolder folder;
        const auto document = sample_in(folder, "a.h5");
        document->apply({Kind::SetAttribute, "a", "scale", "[1.5, 2]"});
        document->apply({Kind::SetAttribute, "", "title", "first run"});
        document->apply({Kind::Duplicate, "a", "b"});
        document->apply({Kind::RemoveAttribute, "a", "scale"});
        QVERIFY(fails_with(ErrorKind::InvalidArgument, "scale", [&] {
            document->apply({Kind::SetAttribute, "b", "scale", "big"});
        }));
        for (int round = 0; round < 2; ++round, save_with(*document)) {
            QCOMPARE(attribute_of(*document, "a", "scale") + attribute_of(*document, "b", "scale"), "none[1.5, 2.0]");
            QCOMPARE(attribute_of(*document, "", "title"), "first run");
        }
        const auto kind_of = [](const char* text, std::optional<DType> old = {}) {
            return parse_attribute(text, old, [](const SourcePtr&) { return true; })->dtype();
        };
        QVERIFY(kind_of("1") == DType::Int64 && kind_of("1.0") == DType::Float64 && kind_of("True") == DType::Bool);
        QVERIFY(kind_of("'1'") == DType::String && kind_of("1", DType::String) == DType::String);
        QVERIFY(kind_of("7", DType::UInt32) == DType::UInt32 && kind_of("1.2.3") == DType::String);
    }

    void undo_passes_an_atomic_save_and_not_a_patch() {
        const ScratchFolder folder;
        const auto document = document_at(folder.write("a", letters_model({{"t", "abc"}})));
        const OpenTensor tensor = document->open_tensor("t");
        take(*document, "t", "x[...] += 1");
        save_with(*document);
        QCOMPARE(document->positions().saved, 1);
        document->undo();
        take(*document, "t", "x[0] += 2");
        QVERIFY(letters_of(tensor) == "cbc" && !document->positions().saved);
        document->revert();
        QVERIFY(letters_of(tensor) == "bcd" && document->positions().saved == 1 && !document->is_modified());
        document->undo();
        take(*document, "t", "x[2] += 2");
        QCOMPARE(document->patch_obstacle(), "");
        save_with(*document, {.patches = true});
        QCOMPARE(folder.read("a") + letters_of(tensor), letters_model({{"t", "abe"}}) + "abe");
        QVERIFY(!document->undo().has_changed && document->disk_state() == DiskState::Same);
        document->apply({Kind::Rename, "t", "a much longer name"});
        QVERIFY(!document->patch_obstacle().empty());
        QVERIFY(fails_with(ErrorKind::NotImplemented, "without patching",
                           [&] { save_with(*document, {.patches = true}); }));
    }

    void tells_what_other_programs_did() {
        const ScratchFolder folder;
        const auto document = document_at(folder.write("a", letters_model({{"t", "abc"}})));
        take(*document, "t", "x[0] = 88");
        fs::remove(folder / "a");
        QCOMPARE(document->disk_state(), DiskState::Deleted);
        folder.write("a", letters_model({{"t", "def"}}));
        QCOMPARE(document->disk_state(), DiskState::Replaced);
        QCOMPARE(content_of(*document->reopen_with_edits()), "t=Xef");
        save_with(*document, {.overwrites = true});
        QCOMPARE(folder.read("a"), letters_model({{"t", "Xbc"}}));
        age(folder / "a");
        QCOMPARE(document->disk_state(), DiskState::Changed);
        QVERIFY(fails_with(ErrorKind::Conflict, "wrote to", [&] { save_with(*document, {.overwrites = true}); }));
        folder.write("a", "");
        QCOMPARE(document->disk_state(), DiskState::Truncated);

        const auto store = sample_in(folder, "a.zarr");
        store->open_tensor("g/b");
        QCOMPARE(store->disk_state(), DiskState::Same);
        age(folder / "a.zarr/g/b/zarr.json");
        QCOMPARE(store->disk_state(), DiskState::Changed);
        QVERIFY(is_in_hugging_face_cache("/hub/models--a--b/snapshots/1/m") && !store->is_in_hugging_face_cache());
    }

    void a_loaded_operand_is_pinned() {
        const ScratchFolder folder;
        const auto document = document_at(folder.write("a", letters_model({{"t", "abc"}})));
        take(*document, "t", "x[:2] = load('" + folder.write("small", letters_model({{"s", "XY"}})).string() + "')");
        folder.write("small", letters_model({{"s", "????"}}));
        QCOMPARE(content_of(*document), "t=XYc");

        folder.write("large", npy_bytes("{'descr': '|u1', 'fortran_order': False, 'shape': (20000000,)}", "Z"));
        fs::resize_file(folder / "large", 21'000'000);
        take(*document, "t", "x[2:] = load('" + (folder / "large").string() + "')[:1]");
        age(folder / "large");
        QVERIFY(fails_with(ErrorKind::Conflict, "since it was loaded", [&] { save_with(*document); }));
    }

    void the_history_is_a_command() {
        const ScratchFolder folder;
        const auto document = sample_in(folder, "a.zarr");
        document->apply({Kind::SetAttribute, "", "a=b", "it's $5"});
        take(*document, "a", "x[0] = 1");
        document->apply({Kind::Rename, "a", "b c"});
        QCOMPARE(
            history_as_command(*document).c_str(),
            ("tensorloupe edit " + document->path().string() +
             " \\\n  -t '' \\\n  --attr 'a\\=b=it'\\''s $5' \\\n  -t a \\\n  -e 'x[0] = 1' \\\n  --rename 'a=b c'\n")
                .c_str());
        QVERIFY(history_as_numpy(*document).ends_with("tensors['b c'] = tensors.pop('a')\n"));
    }

    void a_recovery_file_is_offered_once_its_owner_is_gone() {
        const ScratchFolder folder;
        const auto cache = std::make_shared<ChunkCache>();
        const auto document = document_at(folder.write("a", letters_model({{"t", "abc"}})));
        std::optional<RecoveryFile> recovery(folder / "r");
        take(*document, "t", "x[0] += 1");
        recovery->update(*document);
        QVERIFY(list_recoverable(folder / "r").empty());
        save_with(*document);
        recovery->update(*document);
        QVERIFY(fs::is_empty(folder / "r"));
        take(*document, "t", "x[1:] = load('" + folder.write("o", letters_model({{"s", "XY"}})).string() + "')");
        document->apply({Kind::Rename, "t", "u"});
        recovery->update(*document);
        recovery.reset();

        const std::vector<Recoverable> found = list_recoverable(folder / "r");
        QVERIFY(found.size() == 1 && found[0].document_path == folder / "a" && found[0].step_count == 2);
        const fs::path& file = found[0].file;
        QCOMPARE(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
        QCOMPARE(content_of(*restore(file, cache).document), "u=bXY");
        for (const char* name : {"o", "a"}) {
            age(folder / name);
            QVERIFY(fails_with(ErrorKind::Conflict, name + std::string(" has changed"), [&] { restore(file, cache); }));
        }
        fs::resize_file(file, fs::file_size(file) - 1);
        const Restored cut = restore(file, cache, true);
        QCOMPARE(content_of(*cut.document) + cut.note, "t=bXYThe last steps may be missing.");
        discard_recovery(file);
        QVERIFY(fs::is_empty(folder / "r"));
    }
};

QTEST_APPLESS_MAIN(HistoryTest)
#include "history_test.moc"
