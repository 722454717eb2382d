#include <sys/stat.h>

#include <QTest>

#include <array>
#include <future>
#include <numeric>

#include "core/io/file_writer.h"
#include "core/io/replacement.h"
#include "tests/support/failure.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;

namespace fs = std::filesystem;

namespace {

std::span<const std::byte> as_bytes(std::string_view text) {
    return std::as_bytes(std::span(text));
}

void replace(const fs::path& target, std::string_view content) {
    Replacement replacement(target);
    replacement.write(0, as_bytes(content));
    replacement.commit();
}

int sum_of(const std::byte* data, std::int64_t size_bytes) {
    return std::accumulate(data, data + size_bytes, 0, [](int sum, std::byte b) { return sum + static_cast<int>(b); });
}

}  // namespace

class IoTest : public QObject {
    Q_OBJECT

private slots:
    void says_why_a_path_cannot_be_opened() {
        const ScratchFolder folder;
        QCOMPARE(mkfifo((folder / "pipe").c_str(), 0600), 0);
        fs::create_symlink("loop", folder / "loop");
        QVERIFY(
            fails_with(ErrorKind::NotFound, "gone: cannot open: no such file", [&] { File::open(folder / "gone"); }));
        QVERIFY(fails_with(ErrorKind::BadFile, "is a folder", [&] { File::open(folder.path()); }));
        QVERIFY(fails_with(ErrorKind::BadFile, "pipe: this is a pipe", [&] { File::open(folder / "pipe"); }));
        QVERIFY(fails_with(ErrorKind::Io, "loop: cannot open", [&] { File::open(folder / "loop"); }));
    }

    void refuses_reads_outside_the_file() {
        const ScratchFolder folder;
        const auto file = File::open(folder.write("a", "0123456789"));
        std::array<std::byte, 4> bytes{};
        file->read(6, bytes);
        QCOMPARE(bytes[3], std::byte{'9'});
        for (const std::int64_t offset : {std::int64_t{7}, std::int64_t{-1}, INT64_MAX}) {
            QVERIFY(fails_with(ErrorKind::BadFile, "truncated", [&] { file->read(offset, bytes); }));
        }
        fs::resize_file(folder / "a", 8);
        QVERIFY(fails_with(ErrorKind::BadFile, "truncated by another program", [&] { file->read(6, bytes); }));
    }

    void survives_truncation_while_threads_read_the_mapping() {
        constexpr std::int64_t size = 1 << 20;
        const ScratchFolder folder;
        const auto file = File::open(folder.write("a", std::string(size, '\1')));
        QVERIFY(file->try_read_mapped({5, size - 5}, [](const std::byte* data) { QCOMPARE(sum_of(data, 100), 100); }));
        QVERIFY(fails_with(ErrorKind::BadFile, "truncated", [&] {
            file->try_read_mapped({0, size}, [&](const std::byte* data) {
                fs::resize_file(folder / "a", 100);
                auto other = std::async(std::launch::async, sum_of, data, size);
                QVERIFY(sum_of(data, size) + other.get() <= 200);
                // Growing back must not hide that zeros were read.
                fs::resize_file(folder / "a", size);
            });
        }));
        QVERIFY(!file->try_read_mapped({0, 100}, [](const std::byte*) {}));
        QCOMPARE(file->read_start(2), "\1\1");
    }

    void notices_bytes_cut_from_the_last_mapped_page() {
        const ScratchFolder folder;
        const auto file = File::open(folder.write("a", std::string(200, '\1')));
        fs::resize_file(folder / "a", 150);
        QVERIFY(file->try_read_mapped({0, 150}, [](const std::byte*) {}));
        QVERIFY(fails_with(ErrorKind::BadFile, "truncated", [&] { file->try_read_mapped({0, 151}, [](auto*) {}); }));
    }

    void stays_the_same_file_when_its_path_is_replaced() {
        const ScratchFolder folder;
        const auto file = File::open(folder.write("a", "old"));
        QVERIFY(!file->has_changed());
        replace(folder / "a", "new");
        QCOMPARE(file->read_start(9), "old");
        QVERIFY(file->has_changed() && !file->was_written());

        const auto again = File::open(folder / "a");
        folder.write("a", "longer");
        QVERIFY(again->has_changed() && again->was_written());
    }

    void a_replacement_keeps_links_and_permissions() {
        const ScratchFolder folder;
        fs::permissions(folder.write("a", "old"), fs::perms{0640});
        fs::create_symlink("a", folder / "link");
        fs::create_symlink("future", folder / "dangling");
        replace(folder / "link", "new");
        replace(folder / "dangling", "born");
        QVERIFY(fs::is_symlink(folder / "link") && fs::is_symlink(folder / "dangling"));
        QCOMPARE(folder.read("a") + folder.read("future"), "newborn");
        QCOMPARE(fs::status(folder / "a").permissions(), fs::perms{0640});
        QCOMPARE(folder.listing(), "a dangling future link");
    }

    void a_committed_file_counts_as_unchanged() {
        const ScratchFolder folder;
        const std::string longest_name(255, 'n');
        Replacement replacement(folder.write(longest_name, "old"));
        replacement.write(0, as_bytes("new"));
        QCOMPARE(folder.read(longest_name), "old");
        const auto file = replacement.commit();
        QCOMPARE(file->read_start(9), "new");
        QCOMPARE(file->path(), folder / longest_name);
        QVERIFY(!file->has_changed());
    }

    void refuses_targets_that_must_not_be_replaced() {
        const ScratchFolder folder;
        fs::permissions(folder.write("locked", "old"), fs::perms{0444});
        QCOMPARE(mkfifo((folder / "pipe").c_str(), 0600), 0);
        QVERIFY(fails_with(ErrorKind::Io, "read-only", [&] { replace(folder / "locked", "new"); }));
        QVERIFY(fails_with(ErrorKind::Io, "a pipe", [&] { replace(folder / "pipe", "new"); }));
        QVERIFY(fails_with(ErrorKind::Io, "a folder", [&] { replace(folder.path(), "new"); }));
        QVERIFY(fails_with(ErrorKind::NotFound, "no/a: cannot create", [&] { replace(folder / "no/a", "new"); }));
        QCOMPARE(folder.read("locked"), "old");
        QCOMPARE(folder.listing(), "locked pipe");
    }

    void a_failed_write_leaves_the_old_file_and_no_litter() {
        const ScratchFolder folder;
        folder.write("a", "old");
        const auto error = [&] {
            const FileSizeLimit limit(1000);
            return failure_of([&] { replace(folder / "a", std::string(2000, 'x')); });
        }();
        QVERIFY(error &&
                std::string(error->what()).ends_with("a: cannot write: the file would exceed the file size limit"));
        QVERIFY(fails_with(ErrorKind::Io, "too full", [&] { Replacement(folder / "a").require_space(INT64_MAX); }));
        QCOMPARE(folder.read("a"), "old");
        QCOMPARE(folder.listing(), "a");
    }

    void names_a_full_disk() {
        if (!fs::exists("/dev/full")) QSKIP("this system has no device that is always full");
        QVERIFY(
            fails_with(ErrorKind::Io, "the disk is full", [] { DirectWriter("/dev/full").write(0, as_bytes("x")); }));
    }

    void a_clone_keeps_bytes_and_holes() {
        constexpr std::int64_t hole_bytes = 16 << 20;
        const ScratchFolder folder;
        folder.write("a", bytes_of(noise_tensor({9 << 20}, DType::UInt8).view()));
        DirectWriter(folder / "a").write(2 * hole_bytes, as_bytes("island"));
        fs::resize_file(folder / "a", 3 * hole_bytes);

        Progress progress;
        Replacement replacement(folder / "b");
        replacement.clone(*File::open(folder / "a"), progress);
        replacement.commit();
        QVERIFY(folder.read("a") == folder.read("b"));
        QCOMPARE(progress.fraction(), 1.0);
        struct stat a {};
        struct stat b {};
        QVERIFY(stat((folder / "a").c_str(), &a) == 0 && stat((folder / "b").c_str(), &b) == 0);
        QVERIFY(b.st_blocks <= a.st_blocks + 2048);
    }

    void a_clone_stops_when_cancelled_or_when_the_original_changes() {
        const ScratchFolder folder;
        const auto file = File::open(folder.write("a", "0123456789"));
        Progress cancelled;
        cancelled.cancel();
        QVERIFY(fails_with(ErrorKind::Cancelled, "", [&] { Replacement(folder / "b").clone(*file, cancelled); }));
        Progress progress;
        fs::resize_file(folder / "a", 4);
        QVERIFY(fails_with(ErrorKind::Conflict, "changed", [&] { Replacement(folder / "b").clone(*file, progress); }));
        QCOMPARE(folder.listing(), "a");
    }
};

QTEST_APPLESS_MAIN(IoTest)
#include "io_test.moc"
