#include <unistd.h>

#include <QTest>

#include <fstream>
#include <random>

#include "core/document/recovery.h"
#include "core/io/save/commit_journal.h"
#include "core/io/save/save.h"
#include "tests/core/document/file_faults.h"
#include "tests/core/document/saving_support.h"
#include "tests/support/containers.h"
#include "tests/support/failure.h"

using namespace loupe;
using namespace loupe::test;

namespace fs = std::filesystem;

namespace {

const std::string token = "0123456789abcdef";
const std::string staging = ".staged.tensorloupe-" + token + ".tmp";

std::span<const std::byte> span_of(std::string_view text) {
    return std::as_bytes(std::span(text));
}

/// Two pages of "a" with `count` times "b" from the second on, beside the journal that makes those 1024.
fs::path patched_up_to(const ScratchFolder& folder, std::size_t count) {
    fs::copy(fixture_path("stored/patch-1.journal"), folder / "a.tensorloupe-journal",
             fs::copy_options::overwrite_existing);
    return folder.write("a", std::string(8192, 'a').replace(4096, count, count, 'b'));
}

/// Kills a patch of the file "a" halfway through its write to it.
void tear(const ScratchFolder& folder) {
    folder.write("a", letters_model({{"t", std::string(5000, 'a')}}));
    const auto document = document_at(folder / "a");
    take(*document, "t", "x[...] += 1");
    const auto is_file = [target = platform::status_of(folder / "a").value()](const platform::FileCall& call) {
        return call.kind == CallKind::Write && call.file->status().is_same_file(target);
    };
    QVERIFY(dies_in_child([&] {
        const auto cut = [&, is_cut = false](platform::FileCall& call, int) mutable {
            if (is_cut) ::_exit(77);
            is_cut = is_file(call);
            if (is_cut) call.size_bytes = 1024;
        };
        with_file_hook(cut, [&] { save_with(*document, {.patches = true}); });
    }));
}

void write_shards(const ScratchFolder& folder) {
    fs::create_directory(folder / "blobs");
    fs::create_directory(folder / "m");
    fs::create_symlink("../blobs/x", folder / "m/1.safetensors");
    folder.write("blobs/x", letters_model({{"a", "aa"}}));
    folder.write("m/2.safetensors", letters_model({{"b", "bb"}}));
    folder.write("m/config.json", "{}");
    folder.write("m/model.safetensors.index.json", R"({"weight_map": {"a": "1.safetensors", "b": "2.safetensors"}})");
}

}  // namespace

class JournalsTest : public QObject {
    Q_OBJECT

private slots:
    void the_files_of_version_1_still_work() {
        const ScratchFolder folder;
        QCOMPARE(finish_interrupted_save(patched_up_to(folder, 512)), "an interrupted patch was finished");
        QCOMPARE(folder.read("a"), std::string(8192, 'a').replace(4096, 1024, 1024, 'b'));
        QCOMPARE(folder.listing(), "a");

        const ScratchFolder store;
        fs::create_directory(store / staging);
        for (const std::string& name :
             {staging + "/0", std::string("zarr.json"), std::string("junk"), std::string("old")})
            store.write(name, name.substr(name.size() - 1));
        fs::copy(fixture_path("stored/commit-1.journal"), store / ".tensorloupe-commit");
        QCOMPARE(finish_interrupted_save(store.path()), "an interrupted save was finished");
        QCOMPARE(store.listing() + store.read("c/0") + store.read("new"), "c new zarr.json0d");

        QCOMPARE(recovery_as_command(fixture_path("stored/edits-1.recovery")),
                 "tensorloupe edit /data/scan.raw --dtype '>int16' --shape '(3,-1)' --offset 128 -e 'x[0] = 1' "
                 "-e 'x[2] += 3'\n");
    }

    void a_patch_journal_is_dropped_unless_the_file_is_torn() {
        const ScratchFolder folder;
        for (const std::string& content : {std::string(8192, 'a'), std::string(8192, 'z'), std::string("short")}) {
            patched_up_to(folder, 0);
            QCOMPARE(finish_interrupted_save(folder.write("a", content)), "");
            QCOMPARE(folder.listing() + folder.read("a"), "a" + content);
        }
    }

    void a_torn_file_that_was_changed_or_replaced_is_left_alone() {
        const ScratchFolder folder;
        std::fstream(patched_up_to(folder, 512)).put('z');
        const std::string changed = folder.read("a");
        QVERIFY(fails_with(ErrorKind::Io, "has changed since", [&] { finish_interrupted_save(folder / "a"); }));
        QCOMPARE(folder.read("a"), changed);

        const ScratchFolder other;
        tear(other);
        const std::string torn = other.read("a");
        fs::rename(other.write("b", torn), other / "a");
        QCOMPARE(finish_interrupted_save(other / "a"), "");
        QCOMPARE(other.read("a"), torn);
    }

    void a_read_only_torn_file_is_refused_and_a_copy_of_both_files_is_mended() {
        const ScratchFolder folder;
        tear(folder);
        fs::permissions(folder / "a", fs::perms::owner_read);
        QVERIFY(fails_with(ErrorKind::Io, "copy both files", [&] { document_at(folder / "a"); }));
        const ScratchFolder other;
        fs::copy(folder.path(), other.path());
        fs::permissions(other / "a", fs::perms::owner_all);
        QCOMPARE(content_of(*document_at(other / "a")), "t=" + std::string(5000, 'b'));
    }

    void a_damaged_journal_is_never_applied() {
        const ScratchFolder folder;
        patched_up_to(folder, 512);
        const std::string torn = folder.read("a");
        const std::string whole = folder.read("a.tensorloupe-journal");
        for (const std::size_t place : {0, 8, 20, 50, 6000, 8260}) {
            std::string flipped = whole;
            flipped.at(place) ^= 2;
            for (const std::string& damaged : {flipped, whole.substr(0, place)}) {
                folder.write("a.tensorloupe-journal", damaged);
                QVERIFY(fails_with(ErrorKind::Io, "or delete", [&] { finish_interrupted_save(folder / "a"); }));
            }
        }
        QCOMPARE(folder.read("a"), torn);
    }

    void a_running_patch_is_not_taken_for_an_interrupted_one() {
        const ScratchFolder folder;
        const auto document = document_at(folder.write("a", letters_model({{"t", "abc"}})));
        take(*document, "t", "x[0] = 88");
        int refusals = 0;
        const auto open_meanwhile = [&](const platform::FileCall& call, int) {
            if (call.kind != CallKind::Write || !fs::exists(folder / "a.tensorloupe-journal")) return;
            refusals += fails_with(ErrorKind::Conflict, "right now", [&] { document_at(folder / "a"); }) ? 1 : 0;
            QVERIFY(fails_with(ErrorKind::InvalidArgument, "wait", [&] { document->undo(); }));
        };
        with_file_hook(open_meanwhile, [&] { save_with(*document, {.patches = true}); });
        QCOMPARE(refusals, 1);
        QCOMPARE(folder.read("a"), letters_model({{"t", "Xbc"}}));
    }

    void a_patch_behaves_like_a_file_and_writes_little() {
        const ScratchFolder folder;
        std::mt19937 random(7);
        Progress progress;
        std::string model(20000, 'a');
        folder.write("a", model);
        for (int round = 0; round < 12; ++round) {
            const auto save = begin_patch(folder / "a", "a", progress);
            const FileWriter& writer = save->amend(*File::open(folder / "a"));
            for (int i = 0; i < 8; ++i) {
                const std::size_t offset = random() % 30000;
                const std::string text(random() % 3 == 0 ? 0 : 1 + random() % 9000, static_cast<char>('b' + i));
                text.empty() ? writer.resize(static_cast<std::int64_t>(offset))
                             : writer.write_text(static_cast<std::int64_t>(offset), text);
                model.resize(text.empty() ? offset : std::max(model.size(), offset + text.size()));
                model.replace(offset, text.size(), text);
            }
            std::string seen(50000, '?');
            seen.resize(writer.read(0, std::as_writable_bytes(std::span(seen))));
            QVERIFY(seen == model);
            save->commit();
            QVERIFY(folder.read("a") == model);
        }

        folder.write("huge", npy_bytes("{'descr': '|u1', 'fortran_order': False, 'shape': (68719476000,)}", ""));
        fs::resize_file(folder / "huge", std::uintmax_t{64} << 30);
        const auto document = document_at(folder / "huge");
        take(*document, "", "x[-1] = 5");
        std::size_t written_bytes = 0;
        with_file_hook([&](const platform::FileCall& call, int) { written_bytes += call.size_bytes; },
                       [&] { save_with(*document, {.patches = true}); });
        QVERIFY(written_bytes > 4096 && written_bytes < 16384);
    }

    void a_commit_journal_reaches_nothing_else() {
        const ScratchFolder folder;
        folder.write("precious", "kept");
        fs::create_directories(folder / "s" / staging);
        fs::create_directory_symlink("..", folder / "s/link");
        folder.write("s/" + staging + "/0", "new");
        folder.write("s/plain", "kept");
        const auto is_refused = [&](const CommitStep& step) {
            folder.write("s/.tensorloupe-commit", CommitJournal{token, "", {step}}.encode());
            return failure_of([&] { finish_interrupted_save(folder / "s"); }).has_value();
        };
        using enum CommitStep::Kind;
        QVERIFY(is_refused({Put, "plain"}));
        folder.write("s/zarr.json", "{}");
        for (const std::string& key :
             {std::string("../precious"), std::string("link/precious"), (folder / "precious").string()})
            QVERIFY(is_refused({Put, key}));
        fs::remove(folder / "s" / staging / "0");
        QVERIFY(is_refused({Remove, "link/precious"}));
        QVERIFY(is_refused({Move, "plain", "link/precious"}));
        QVERIFY(is_refused({Replace, "link/precious", token}));
        QCOMPARE(folder.read("precious") + folder.read("s/plain"), "keptkept");
    }

    void a_strangers_journal_is_not_applied() {
        if (::geteuid() != 0) QSKIP("only the superuser can give a file away");
        const ScratchFolder folder;
        patched_up_to(folder, 512);
        QCOMPARE(::chown((folder / "a.tensorloupe-journal").c_str(), 4321, 4321), 0);
        QVERIFY(fails_with(ErrorKind::Io, "another user", [&] { finish_interrupted_save(folder / "a"); }));

        fs::create_directory(folder / staging);
        const fs::path planted = folder.write(".b.tensorloupe-" + token + ".tmp", "new");
        const CommitStep step{CommitStep::Kind::Replace, "b", token, FileStamp::of_entry(folder.write("b", "kept"))};
        const fs::path journal = folder.write(".tensorloupe-commit", CommitJournal{token, "", {step}}.encode());
        for (const fs::path& path : {planted, journal}) {
            QCOMPARE(::chown(path.c_str(), 4321, 4321), 0);
            QVERIFY(failure_of([&] { finish_interrupted_save(folder / "b"); }));
            QCOMPARE(::chown(path.c_str(), 0, 0), 0);
        }
        QCOMPARE(folder.read("b"), "kept");
        finish_interrupted_save(folder / "b");
        QCOMPARE(folder.read("b"), "new");
    }

    void litter_is_cleared_but_not_what_a_running_save_holds() {
        const ScratchFolder folder;
        Progress progress;
        const auto running_file = begin_export(folder / "a", false, progress);
        const auto running_folder = begin_export(folder / "b", true, progress);
        folder.write(".c.tensorloupe-" + token + ".tmp", "litter");
        fs::create_directories(folder / staging / "tree");
        folder.write(".c.tmp", "the user's");
        begin_export(folder / "d", false, progress)->commit();
        running_file->put("", span_of("A"));
        running_folder->put("x/y", span_of("B"));
        running_file->commit();
        running_folder->commit();
        QCOMPARE(folder.read("a") + folder.read("b/x/y") + folder.read(".c.tmp"), "ABthe user's");
        QVERIFY(artefacts_in(folder.path()).find(token) == std::string::npos);
    }

    void an_export_replaces_only_a_store() {
        const ScratchFolder folder;
        Progress progress;
        fs::create_directory(folder / "photos");
        folder.write("photos/a", "");
        QVERIFY(fails_with(ErrorKind::Io, "other files", [&] { begin_export(folder / "photos", true, progress); }));
        QVERIFY(fails_with(ErrorKind::Io, "is a folder", [&] { begin_export(folder / "photos", false, progress); }));
        QVERIFY(fails_with(ErrorKind::Io, "is a file", [&] { begin_export(folder / "photos/a", true, progress); }));
    }

    void calls_on_a_store_take_effect_in_order() {
        for (const char* target : {"s/inner", "copy"}) {
            const ScratchFolder folder;
            fs::create_directories(folder / "s/inner/a");
            for (const char* name : {"s/zarr.json", "s/inner/zarr.json", "s/inner/a/1", "s/inner/gone"})
                folder.write(name, "old");
            Progress progress;
            const auto save = begin_save(folder / "s/inner", folder / target, "s", progress);
            save->put("a/2", span_of("two"));
            save->move("a", "a/b");
            save->create("a/1").write_text(0, "one");
            save->remove("gone");
            save->remove("never");
            for (int i = 0; i < 100; ++i) save->put("many/" + std::to_string(i) + "/0", span_of("x"));
            save->remove("many");
            QVERIFY(fails_with(ErrorKind::InvalidArgument, "../x", [&] { save->put("../x", {}); }));
            QCOMPARE(own_files(folder / "s").size(), 4);
            save->commit();
            const std::map<std::string, std::string> expected{
                {"a/1", "one"}, {"a/b/1", "old"}, {"a/b/2", "two"}, {"zarr.json", "old"}};
            QVERIFY(own_files(folder / target) == expected);
        }
    }

    void a_successor_from_the_same_clock_tick_is_told_from_the_old_file() {
        for (const char* const marker : {"zarr.json", "model.safetensors.index.json"}) {
            const ScratchFolder folder;
            for (const char* const name : {marker, "a", "b"}) folder.write(name, "1");
            const auto stop_the_clock = [&, tick = fs::last_write_time(folder / "a")] {
                for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder.path()))
                    fs::last_write_time(entry.path(), tick);
            };
            const auto die_halfway = [&](platform::FileCall& call, int) {
                if (call.kind == CallKind::Rename && call.destination->filename() == "b") ::_exit(77);
            };
            stop_the_clock();
            QVERIFY(dies_in_child([&] {
                Progress progress;
                const auto save = begin_save(folder.path(), folder.path(), "folder", progress);
                for (const char* const key : {"a", "b"}) save->put(key, span_of("2"));
                stop_the_clock();
                with_file_hook(die_halfway, [&] { save->commit(); });
            }));
            QCOMPARE(folder.read("a") + folder.read("b"), "21");
            QCOMPARE(finish_interrupted_save(folder.path()), "an interrupted save was finished");
            QCOMPARE(folder.read("a") + folder.read("b"), "22");
        }
    }

    void shards_keep_their_links_and_a_copy_leaves_them_alone() {
        const ScratchFolder folder;
        write_shards(folder);
        const auto original = own_files(folder / "m");
        fs::create_directory(folder / "beside");
        for (const auto& [from, to] :
             {std::pair("m", "copy"), {"m/model.safetensors.index.json", "beside/index.json"}}) {
            const auto document = document_at(folder / from);
            take(*document, "a", "x[0] = 88");
            QVERIFY(failure_of([&] { save_with(*document, {folder / "m/other.json"}); }));
            save_with(*document, {folder / to});
            QCOMPARE(content_of(*document_at(folder / to)), "a=Xa b=bb");
            take(*document, "b", "x[0] = 89");
            save_with(*document);
            QVERIFY(own_files(folder / "m") == original);
        }
        QCOMPARE(folder.read("copy/config.json"), "{}");

        const auto document = document_at(folder / "m");
        for (const char* name : {"a", "b"}) take(*document, name, "x[1] = 90");
        QCOMPARE(document->patch_obstacle(), "the changes lie in several files");
        save_with(*document);
        QVERIFY(fs::is_symlink(folder / "m/1.safetensors"));
        document->undo();
        QCOMPARE(content_of(*document) + content_of(*document_at(folder / "m")), "a=aZ b=bba=aZ b=bZ");
    }
};

QTEST_APPLESS_MAIN(JournalsTest)
#include "journals_test.moc"
