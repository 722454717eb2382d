#include <fmt/core.h>

#include <QTest>

#include <set>

#include "core/compute/parallel.h"
#include "core/document/export.h"
#include "core/document/recovery.h"
#include "core/io/save/places.h"
#include "core/source/chunk_cache.h"
#include "tests/core/document/file_faults.h"
#include "tests/core/document/saving_support.h"
#include "tests/support/containers.h"
#include "tests/support/failure.h"

using namespace loupe;
using namespace loupe::test;

namespace fs = std::filesystem;

namespace {

enum class Way : std::uint8_t { Atomic, Patch, Structure, SaveAs, Export };

void export_to(const Document& document, const fs::path& target) {
    Progress progress;
    export_document(document, {target}, progress);
}

/// A fixture with its companions, a model in shards, or else an export in the format of `name`.
void make_sample(const ScratchFolder& folder, const std::string& name) {
    const auto copy = [&](const std::string& fixture) {
        fs::copy(fixture_path(fixture), folder / fs::path(fixture).filename().string());
    };
    if (name.ends_with("external.onnx")) copy("onnx/external.data");
    if (name.ends_with("1-of-00002.gguf")) copy("gguf/split-00002-of-00002.gguf");
    if (name.find('/') != std::string::npos) return copy(name);
    const std::string letters(5000, 'a');
    if (name == "model") {
        fs::create_directory(folder / name);
        folder.write("model/1.safetensors", letters_model({{"a", letters}}));
        folder.write("model/2.safetensors", letters_model({{"b", "bbbb"}}));
        folder.write("model/model.safetensors.index.json",
                     R"({"weight_map": {"a": "1.safetensors", "b": "2.safetensors"}})");
        return;
    }
    const ScratchFolder other;
    const bool is_single = name.ends_with(".npy");
    export_to(*document_at(other.write(
                  "a", is_single ? letters_model({{"a", letters}}) : letters_model({{"a", letters}, {"b", "bbbb"}}))),
              folder / name);
}

/// One save, made anew for each trial.
class Trial {
public:
    Trial(const ScratchFolder& sample, const std::string& name, Way way) : way_(way) {
        fs::copy(sample.path(), folder_ / "old", fs::copy_options::recursive);
        // A file from the present tick of the clock would add operations to its save.
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder_.path()))
            fs::last_write_time(entry.path(), entry.last_write_time() - std::chrono::hours(1));
        path_ = target_ = folder_ / "old" / fs::path(name).filename();
        if (way == Way::SaveAs) {
            fs::create_directory(folder_ / "new");
            target_ = folder_ / "new" / path_.filename();
        }
    }

    const fs::path& folder() const { return folder_.path(); }
    const fs::path& target() const { return target_; }

    /// Arithmetic, which shows if it is done twice, on the first and last plain tensors.
    std::shared_ptr<Document> edited() const {
        auto document = document_at(path_);
        std::vector<Entry> plain = document->tensors();
        std::erase_if(plain, [&](const Entry& entry) {
            if (!entry.error.empty() || !std::set<std::string>{"uint8", "int32", "float32"}.contains(entry.dtype_name))
                return true;
            // Some are empty, read-only, or reach an element twice.
            return failure_of([&] { take(*document, entry.name, "x[...] += 0"); }) || !document->undo().has_changed;
        });
        take(*document, plain.at(0).name, "x[...] += 1");
        if (way_ != Way::Patch || document->patch_obstacle().empty()) take(*document, plain.back().name, "x[...] += 2");
        if (way_ == Way::Patch && !document->patch_obstacle().empty()) document->undo();
        if (way_ == Way::Structure && plain.size() == 1) take(*document, plain[0].name, "x = x[1:]");
        if (way_ == Way::Structure && plain.size() > 1) {
            document->apply({Step::Kind::Duplicate, plain.back().name, "copy"});
            document->apply({Step::Kind::Delete, plain.back().name});
            document->apply({Step::Kind::Rename, plain[0].name, plain.back().name});
        }
        return document;
    }

    void save(Document& document) const {
        way_ == Way::Export ? export_to(document, target_) : save_with(document, {target_, way_ == Way::Patch});
    }

    /// As the next open finds it.
    std::string saved_content() const {
        std::string content = "nothing";
        const auto error = failure_of([&] { content = content_of(*document_at(target_)); });
        return error && error->kind() != ErrorKind::NotFound ? error->what() : content;
    }

private:
    ScratchFolder folder_;
    Way way_;
    fs::path path_;
    fs::path target_;
};

bool has_journal(const fs::path& folder) {
    const std::string names = artefacts_in(folder);
    return names.find("-journal ") != std::string::npos || names.find("-commit ") != std::string::npos;
}

/// Calls `check` for each fault at each of these operations, until one fails.
void for_each_fault(const std::vector<TracedCall>& trace, const std::function<void(Fault, int)>& check) {
    for (int number = 0; number < std::ssize(trace); ++number) {
        for (const Fault fault : faults_for(trace[number].kind)) {
            check(fault, number);
            if (!QTest::currentTestFailed()) continue;
            qWarning("fault %d at operation %d, of kind %d, on %s", static_cast<int>(fault), number,
                     static_cast<int>(trace[number].kind), trace[number].path.c_str());
            return;
        }
    }
}

/// Runs `action` under a fault, and returns its error. For Fault::Death that is in a child process.
std::optional<Error> outcome_of(Fault fault, int number, const std::function<void()>& action) {
    if (fault != Fault::Death) return failure_of([&] { with_fault(fault, number, action); });
    if (!dies_in_child([&] { with_fault(fault, number, action); })) QTest::qFail("it did not die", __FILE__, __LINE__);
    return Error(ErrorKind::Internal, "it died");
}

}  // namespace

Q_DECLARE_METATYPE(Way)

class SaveFaultsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        // One thread gives the operations one order, and survives a fork. Memory spares thousands of syncs.
        set_thread_count(1);
        if (fs::is_directory("/dev/shm") && !platform::is_read_only("/dev/shm")) qputenv("TMPDIR", "/dev/shm");
    }

    void a_save_leaves_the_old_or_the_new_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<Way>("way");
        const auto add = [](const char* name, std::initializer_list<Way> ways) {
            constexpr std::array words{"atomic", "patch", "structure", "save as", "export"};
            for (const Way way : ways) QTest::addRow("%s, %s", name, words.at(static_cast<int>(way))) << name << way;
        };
        using enum Way;
        add("a.npy", {Atomic, Patch, Structure, SaveAs, Export});
        add("a.safetensors", {Atomic, Patch, Structure, Export});
        add("a.npz", {Atomic, Patch, Structure, Export});
        add("a.h5", {Atomic, Patch, Structure, Export});
        add("a.zarr", {Atomic, Structure, SaveAs, Export});
        add("npz/deflated.npz", {Atomic});
        add("a.json", {Atomic, Export});
        add("model", {Atomic, Patch, Structure, SaveAs});
        add("torch/checkpoint.pt", {Atomic, Patch});
        add("torch/legacy.pt", {Atomic, Patch});
        add("gguf/little.gguf", {Atomic, Patch});
        add("gguf/split-00001-of-00002.gguf", {Atomic, SaveAs});
        add("onnx/external.onnx", {Atomic, Patch, SaveAs});
    }

    void a_save_leaves_the_old_or_the_new() {
        QFETCH(QString, name);
        QFETCH(Way, way);
        const ScratchFolder sample;
        make_sample(sample, name.toStdString());
        const auto new_trial = [&] { return std::make_unique<Trial>(sample, name.toStdString(), way); };

        const auto clean = new_trial();
        const auto old_files = own_files(clean->folder());
        const std::string old_content = clean->saved_content();
        auto edited = clean->edited();
        const std::string held_content = content_of(*edited);
        edited = clean->edited();
        const std::vector<TracedCall> trace = trace_of([&] { clean->save(*edited); });
        edited.reset();
        const std::string new_content = clean->saved_content();
        QVERIFY(new_content != old_content && new_content == held_content);
        QCOMPARE(flaw_in_sync_order(trace).c_str(), "");

        for_each_fault(trace, [&](Fault fault, int number) {
            const auto trial = new_trial();
            std::shared_ptr<Document> document = fault == Fault::Death ? nullptr : trial->edited();
            std::optional<Error> error;
            if (document) {
                error = outcome_of(fault, number, [&] { trial->save(*document); });
            } else {
                QVERIFY(dies_in_child([&] {
                    document = trial->edited();
                    with_fault(fault, number, [&] { trial->save(*document); });
                }));
            }
            const std::string message = error ? error->what() : "";
            const bool has_taken_effect =
                message.find("it is saved") != std::string::npos || message.find("finishes it") != std::string::npos;
            const bool has_failed = error && !has_taken_effect;
            QVERIFY2(!error || (error->kind() != ErrorKind::Internal && message.starts_with(trial->folder().string())),
                     message.c_str());
            if (has_failed && fault != Fault::DiskGone && !has_journal(trial->folder()))
                QCOMPARE(artefacts_in(trial->folder()).c_str(), "");

            const std::string content = trial->saved_content();
            if (!document) QVERIFY2(content == old_content || content == new_content, content.c_str());
            if (document) QVERIFY2(content == (has_failed ? old_content : new_content), message.c_str());
            if (content == old_content) QVERIFY(own_files(trial->folder()) == old_files);
            QVERIFY(!has_journal(trial->folder()));

            // The edits are still held, and the next save works and clears up.
            if (has_taken_effect && way != Way::Export && way != Way::SaveAs)
                QVERIFY(content_of(*document->reopen_with_edits()) == new_content);
            if (content != old_content) return;
            if (!document) document = trial->edited();
            QVERIFY(document->is_modified());
            // These take the same paths as the other faults.
            if (fault == Fault::SizeLimit || fault == Fault::DiskFull || fault == Fault::ShortWrite) return;
            const auto again = failure_of([&] { trial->save(*document); });
            QVERIFY2(!again, again ? again->what() : "");
            QVERIFY(trial->saved_content() == new_content);
            QCOMPARE(artefacts_in(trial->folder()).c_str(), "");
        });
    }

    void finishing_a_save_may_fail_too_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<Way>("way");
        QTest::addRow("patch") << "a.npy" << Way::Patch;
        QTest::addRow("shards") << "model" << Way::Atomic;
        QTest::addRow("store") << "a.zarr" << Way::Structure;
        QTest::addRow("export") << "a.zarr" << Way::Export;
    }

    void finishing_a_save_may_fail_too() {
        QFETCH(QString, name);
        QFETCH(Way, way);
        const ScratchFolder sample;
        make_sample(sample, name.toStdString());
        const Trial clean(sample, name.toStdString(), way);
        const std::string old_content = clean.saved_content();
        const auto edited = clean.edited();
        const std::vector<TracedCall> saving = trace_of([&] { clean.save(*edited); });
        const std::string new_content = clean.saved_content();

        // It dies in its write to the file itself, or before its second rename in it.
        int death = 0;
        for (int shown = 0; shown < 2; ++death) {
            const TracedCall& call = saving.at(death);
            const auto is_own = [&](const fs::path& path) {
                return is_plain_key(key_within(clean.folder(), path).value());
            };
            if (call.kind == CallKind::Write && is_own(call.path)) shown = 2;
            if (call.kind == CallKind::Rename && (is_own(call.path) || is_own(call.destination))) ++shown;
        }
        const auto torn_trial = [&] {
            auto trial = std::make_unique<Trial>(sample, name.toStdString(), way);
            const auto document = trial->edited();
            outcome_of(Fault::Death, death - 1, [&] { trial->save(*document); });
            return trial;
        };
        const auto first = torn_trial();
        QVERIFY(has_journal(first->folder()));
        const auto trace = trace_of([&] { QVERIFY(!document_at(first->target())->opening_note().empty()); });

        for_each_fault(trace, [&](Fault fault, int number) {
            const auto trial = torn_trial();
            std::shared_ptr<Document> document;
            outcome_of(fault, number, [&] { document = document_at(trial->target()); });
            const std::string content = trial->saved_content();
            QVERIFY2(content == old_content || content == new_content, content.c_str());
            // A shard that cannot be read is listed as such.
            const bool is_read = trace[number].kind == CallKind::Open || trace[number].kind == CallKind::Read;
            const auto is_sound = [](const Entry& entry) { return entry.error.empty(); };
            if (document && (!is_read || std::ranges::all_of(document->tensors(), is_sound)))
                QVERIFY(content_of(*document) == content);
            QVERIFY(!has_journal(trial->folder()));
        });
    }

    void a_recovery_file_holds_an_earlier_or_the_present_state() {
        const std::vector<std::string> states{"a=bcd", "a=cde", "a=bcX", "a=bcX b=bcX"};
        const auto work = [](const ScratchFolder& folder, const std::function<void(RecoveryFile&, Document&)>& update) {
            const auto document = document_at(folder / "a");
            RecoveryFile recovery(folder / "recovery");
            for (int i = 0; i < 2; ++i) {
                take(*document, "a", "x[...] += 1");
                update(recovery, *document);
            }
            document->undo();
            take(*document, "a", "x[2] = 88");
            update(recovery, *document);
            document->apply({Step::Kind::Duplicate, "a", "b"});
            update(recovery, *document);
        };
        const auto restored_content = [](const ScratchFolder& folder) {
            const auto found = list_recoverable(folder / "recovery");
            return found.empty() ? "" : content_of(*restore(found[0].file, std::make_shared<ChunkCache>()).document);
        };
        const ScratchFolder clean;
        clean.write("a", letters_model({{"a", "abc"}}));
        const auto trace = trace_of([&] { work(clean, &RecoveryFile::update); });
        QCOMPARE(restored_content(clean), states.back());

        for_each_fault(trace, [&](Fault fault, int number) {
            if (trace[number].path == clean / "a") return;
            const ScratchFolder folder;
            folder.write("a", letters_model({{"a", "abc"}}));
            outcome_of(fault, number, [&] {
                work(folder, [&](RecoveryFile& recovery, const Document& document) {
                    // A failure that passes is made up for by the next update.
                    if (failure_of([&] { recovery.update(document); })) recovery.update(document);
                });
            });
            const std::string content = restored_content(folder);
            const bool lasts = fault == Fault::Death || fault == Fault::DiskGone || fault == Fault::DiskFull;
            QVERIFY2(
                content == states.back() || (lasts && (content.empty() || std::ranges::count(states, content) > 0)),
                content.c_str());
        });
    }

    void the_check_of_the_sync_order_notices_each_missing_sync() {
        const ScratchFolder sample;
        make_sample(sample, "a.npy");
        for (const Way way : {Way::Atomic, Way::Patch}) {
            const Trial trial(sample, "a.npy", way);
            const auto document = trial.edited();
            const auto trace = trace_of([&] { trial.save(*document); });
            int noticed = 0;
            for (int i = 0; i < std::ssize(trace); ++i) {
                auto without = trace;
                without.erase(without.begin() + i);
                if (trace[i].kind == CallKind::Sync || trace[i].kind == CallKind::SyncFolder)
                    noticed += flaw_in_sync_order(without).empty() ? 0 : 1;
            }
            // The file and its folder; or the journal, its folder and the file.
            QCOMPARE(noticed, way == Way::Atomic ? 2 : 3);
        }
    }
};

QTEST_APPLESS_MAIN(SaveFaultsTest)
#include "save_faults_test.moc"
