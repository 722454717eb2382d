#include <QTest>

#include <atomic>
#include <random>
#include <thread>

#include "core/io/byte_reader.h"
#include "core/io/codecs/checksums.h"
#include "core/io/decoded_bytes.h"
#include "core/io/zip/zip_save.h"
#include "core/source/file_source.h"
#include "tests/support/containers.h"
#include "tests/support/failure.h"
#include "tests/support/source_conformance.h"
#include "tests/support/test_files.h"
#include "tests/support/watched_bytes.h"

using namespace loupe;
using namespace loupe::test;

namespace {

/// A file in memory, and a transaction on it, that counts what passes.
class FileInMemory final : public FileWriter, public Transaction {
public:
    explicit FileInMemory(std::string old = "") : content(std::move(old)) {}

    void write(std::int64_t offset_bytes, std::span<const std::byte> bytes) const override {
        resize(std::max(size_bytes(), offset_bytes + std::ssize(bytes)));
        std::ranges::copy(bytes, reinterpret_cast<std::byte*>(content.data()) + offset_bytes);
        moved_bytes += std::ssize(bytes);
    }
    std::size_t read(std::int64_t offset_bytes, std::span<std::byte> bytes) const override {
        moved_bytes += std::ssize(bytes);
        return content.copy(reinterpret_cast<char*>(bytes.data()), bytes.size(),
                            static_cast<std::size_t>(offset_bytes));
    }
    std::int64_t size_bytes() const override { return std::ssize(content); }
    void resize(std::int64_t size_bytes) const override { content.resize(static_cast<std::size_t>(size_bytes)); }
    std::optional<std::int64_t> room_bytes() const override { return std::nullopt; }

    const FileWriter& amend(const File& /*file*/) override { return *this; }
    const FileWriter& rewrite(const File& /*file*/) override { return create(""); }
    const FileWriter& create(const std::string& /*key*/) override {
        content.clear();
        return *this;
    }
    void put(const std::string& /*key*/, std::span<const std::byte> /*content*/) override {}
    void remove(const std::string& /*key*/) override {}
    void move(const std::string& /*from_key*/, const std::string& /*to_key*/) override {}

    mutable std::string content;
    mutable std::atomic<std::int64_t> moved_bytes = 0;
};

std::string zip_noise(std::int64_t size_bytes) {
    return bytes_of(noise_tensor({size_bytes}, DType::UInt8).view());
}

std::string zip_of(const std::vector<std::pair<std::string, std::string>>& members, ZipMethod method) {
    const FileInMemory file;
    Progress progress;
    ZipWriter writer(file, progress);
    for (const auto& [name, content] : members) writer.add(name, ZipContent::of(content), method);
    writer.finish();
    return file.content;
}

ZipArchivePtr archive_of(std::string bytes) {
    return ZipArchive::open(bytes_in_memory(std::move(bytes), "a.zip"));
}

std::string member_text(const ZipArchive& archive, std::string_view name) {
    return archive.content(name)->read_start(INT64_MAX);
}

std::string member_names(const ZipArchive& archive) {
    std::string names;
    for (const ZipMember& member : archive.members()) names += member.name + " ";
    return names;
}

std::string zip_fixture(const std::string& name) {
    return File::open(fixture_path("npz/" + name))->read_start(INT64_MAX);
}

std::unique_ptr<FileInMemory> saved_zip(const std::string& old, const ZipChanges& changes) {
    const ScratchFolder folder;
    const auto file = File::open(folder.write("a.zip", old));
    auto result = std::make_unique<FileInMemory>(old);
    Progress progress;
    save_zip(*file, *ZipArchive::open(file), changes, *result, progress);
    return result;
}

ZipFill writing_at(std::int64_t offset_bytes, std::string text) {
    return [offset_bytes, all = std::move(text)](const FileWriter& content) { content.write_text(offset_bytes, all); };
}

std::uint32_t crc_of_text(std::string_view text) {
    return codecs::crc32(std::as_bytes(std::span(text)));
}

/// How often the archive holds this checksum.
int crc_count(const std::string& archive, std::uint32_t crc) {
    std::string bytes;
    append_number(bytes, crc);
    int count = 0;
    for (std::size_t at = archive.find(bytes); at != std::string::npos; at = archive.find(bytes, at + 1)) ++count;
    return count;
}

}  // namespace

class ZipTest : public QObject {
    Q_OBJECT

    static constexpr std::int64_t long_bytes = 9 << 20;
    const std::string long_content_ = zip_noise(long_bytes);
    const std::string long_archive_ = zip_of({{"long", long_content_}}, ZipMethod::Deflated);

private slots:
    void reads_an_awkward_archive() {
        const auto archive = archive_of(zip_fixture("awkward.npz"));
        QVERIFY(ZipArchive::is_zip(*archive->bytes()));
        QCOMPARE(member_names(*archive), "layer/ layer/größe.npy notes.txt blob packed.npy cut.npy w.npy ");
        QCOMPARE(member_text(*archive, "notes.txt"), "some text");
        QCOMPARE(archive->read_start(archive->at("notes.txt"), 4), "some");
        QCOMPARE(archive->at("w.npy").size_bytes, 128 + 24);
        QVERIFY(archive->content("blob")->try_read_mapped({0, 3}, [](const std::byte*) {}));
        QVERIFY(fails_with(ErrorKind::NotImplemented, "bzip2", [&] { archive->content("packed.npy"); }));
        QVERIFY(fails_with(ErrorKind::NotFound, "a.zip", [&] { archive->content("none"); }));
    }

    void takes_no_tensor_for_an_archive() {
        const std::string zip = zip_fixture("stored.npz");
        for (const std::string& other : {safetensors_bytes("{}", zip), "\x89HDF\r\n\x1a\n" + zip, zip_noise(9999)}) {
            QVERIFY(!ZipArchive::open_if_zip(bytes_in_memory(other, "a")));
        }
    }

    void decodes_old_names_and_names_encryption() {
        std::string zip = zip_of({{"caf\x82", "x"}}, ZipMethod::Stored);
        zip[zip.find("PK\1\2") + 8] = 1;
        QVERIFY(
            fails_with(ErrorKind::NotImplemented, "'café' is encrypted", [&] { archive_of(zip)->content("café"); }));
    }

    void calls_a_truncated_archive_an_unfinished_download() {
        const std::string inner = zip_fixture("deflated.npz");
        const std::string zip = zip_of({{"inner", inner}}, ZipMethod::Stored);
        for (std::size_t size = 4; size < zip.size(); ++size) {
            if (zip.substr(0, size).ends_with(inner)) continue;
            QVERIFY(fails_with(ErrorKind::BadFile, "unfinished download", [&] { archive_of(zip.substr(0, size)); }));
        }
    }

    void reads_the_directory_once_for_all_who_ask() {
        const auto bytes = std::make_shared<WatchedBytes>(zip_fixture("stored.npz"), "a.zip");
        ZipArchive::open(bytes);
        bytes->read_bytes = 0;
        QCOMPARE(member_names(*ZipArchive::open(bytes)), "w.npy b.npy ");
        QCOMPARE(bytes->read_bytes.load(), 0);
    }

    void holds_more_members_than_16_bits_count() {
        std::vector<std::pair<std::string, std::string>> members(66'000);
        for (std::size_t i = 0; i < members.size(); ++i) members[i] = {std::to_string(i), std::to_string(2 * i)};
        const std::string zip = zip_of(members, ZipMethod::Stored);
        QVERIFY(zip.find("PK\6\6", zip.size() - 100) != std::string::npos);
        const auto archive = archive_of("prepended" + zip);
        QCOMPARE(archive->members().size(), members.size());
        QCOMPARE(member_text(*archive, "65999"), "131998");
    }

    void writes_past_4_gib() {
        constexpr std::int64_t huge_bytes = std::int64_t{5} << 30;
        const ScratchFolder folder;
        const DirectWriter file(folder.write("a.zip", ""));
        Progress progress;
        ZipWriter writer(file, progress);
        writer.add("huge", {huge_bytes, writing_at(huge_bytes - 3, "end")});
        writer.add("after", ZipContent::of("more"), ZipMethod::Deflated);
        writer.finish();
        const auto archive = ZipArchive::open(File::open(file.path()));
        QCOMPARE(archive->content("huge")->read_text({huge_bytes - 3, 3}), "end");
        // Python's zlib.crc32 of that content.
        QCOMPARE(archive->at("huge").crc, 0xe685d260U);
        QCOMPARE(member_text(*archive, "after"), "more");
    }

    void seeks_in_a_deflated_member_from_several_threads() {
        const auto archive = ZipArchive::open(bytes_in_memory(long_archive_, "a.zip"), 1 << 20);
        const BytesPtr content = archive->content("long");
        std::atomic<int> wrong = 0;
        std::vector<std::jthread> threads;
        for (unsigned seed = 0; seed < 4; ++seed) {
            threads.emplace_back([&, seed] {
                std::mt19937 random(seed);
                for (int turn = 0; turn < 30; ++turn) {
                    const std::string_view wanted =
                        std::string_view(long_content_).substr(random() % long_bytes, random() % 300'000);
                    wrong += content->read_text({wanted.data() - long_content_.data(), std::ssize(wanted)}) != wanted;
                }
            });
        }
        threads.clear();
        QCOMPARE(wrong.load(), 0);
    }

    void inflates_once_for_a_parallel_scan() {
        constexpr std::int64_t piece_bytes = 256 << 10;
        const auto bytes = std::make_shared<WatchedBytes>(long_archive_, "a.zip");
        const BytesPtr content = ZipArchive::open(bytes, 4 << 20)->content("long");
        std::atomic<std::int64_t> next = 0;
        std::vector<std::jthread> threads;
        for (int thread = 0; thread < 4; ++thread) {
            threads.emplace_back([&] {
                for (std::int64_t at = 0; (at = piece_bytes * next++) < long_bytes;)
                    content->read_text({at, piece_bytes});
            });
        }
        threads.clear();
        QVERIFY(bytes->read_bytes < long_bytes * 3 / 2);
    }

    void inflates_little_for_a_jump_back() {
        const auto bytes = std::make_shared<WatchedBytes>(long_archive_, "a.zip");
        const BytesPtr content = ZipArchive::open(bytes, 4 << 20)->content("long");
        content->read_text({0, long_bytes});
        bytes->read_bytes = 0;
        for (std::int64_t at = 3 << 20; at < (3 << 20) + 100'000; at += 100) content->read_text({at, 8});
        QVERIFY(bytes->read_bytes > 0 && bytes->read_bytes < (256 << 10));
    }

    void reads_columns_of_a_deflated_tensor_in_one_pass() {
        const auto bytes = std::make_shared<WatchedBytes>(long_archive_, "a.zip");
        const Shape shape{96, 768, 128};
        const FileSource source(ZipArchive::open(bytes, 1 << 20)->content("long"), {}, shape, DType::UInt8);
        const Region column{{0, 96}, {0, 768}, {5, 1}};
        QVERIFY(source.read(column).view().compare(
            ConstTensorView(long_content_.data(), shape, DType::UInt8).slice(column)));
        QVERIFY(bytes->read_bytes < long_bytes * 5 / 4);
    }

    void a_deflated_tensor_is_a_source() {
        const Tensor values = noise_tensor({7, 40, 300}, DType::Float32);
        const auto zip = bytes_in_memory(zip_of({{"w", bytes_of(values.view(), true)}}, ZipMethod::Deflated), "a.zip");
        for (const std::int64_t cache_bytes : {std::int64_t{1} << 20, ZipArchive::default_cache_bytes}) {
            const BytesPtr content = ZipArchive::open(zip, cache_bytes)->content("w");
            check_source_conformance(FileSource(content, {0, std::endian::big}, values.shape(), values.dtype()),
                                     values.view());
        }
    }

    void stops_a_long_jump_soon() {
        const auto bytes = std::make_shared<WatchedBytes>(long_archive_, "a.zip");
        bytes->stop_after_bytes = 1 << 20;
        const FileSource source(ZipArchive::open(bytes)->content("long"), {}, {long_bytes}, DType::UInt8);
        const Region last = Region::element({long_bytes - 1});
        QVERIFY(fails_with(ErrorKind::Cancelled, "", [&] { source.read(last, bytes->stop.get_token()); }));
        QVERIFY(bytes->read_bytes < 2 << 20);
        QCOMPARE(bytes_of(source.read(last).view()), long_content_.substr(long_bytes - 1));
    }

    void checks_the_crc_at_the_end_of_a_deflated_member() {
        for (std::string zip : {long_archive_, zip_of({{"long", zip_noise(999)}}, ZipMethod::Deflated)}) {
            zip[zip.size() / 2] ^= 1;
            const BytesPtr content = archive_of(zip)->content("long");
            QVERIFY(fails_with(ErrorKind::BadFile, "CRC", [&] { content->read_text({content->size_bytes() - 1, 1}); }));
        }
    }

    void amends_a_stored_member_without_reading_it() {
        const auto saved = saved_zip(zip_of({{"a", "x"}, {"long", long_content_}}, ZipMethod::Stored),
                                     {.amended = {{"long", writing_at(12345, "new")}}});
        const std::string wanted = std::string(long_content_).replace(12345, 3, "new");
        const auto archive = archive_of(saved->content);
        QVERIFY(member_text(*archive, "long") == wanted);
        QCOMPARE(archive->at("long").crc, crc_of_text(wanted));
        QVERIFY(saved->moved_bytes < 100);
    }

    void updates_both_copies_of_the_crc() {
        for (const char* const name : {"stored.npz", "streamed.npz", "deflated.npz", "awkward.npz"}) {
            const std::string old = zip_fixture(name);
            const std::string wanted = member_text(*archive_of(old), "w.npy").replace(130, 3, "new");
            const std::string saved = saved_zip(old, {.amended = {{"w.npy", writing_at(130, "new")}}})->content;
            QCOMPARE(member_text(*archive_of(saved), "w.npy"), wanted);
            QCOMPARE(crc_count(saved, crc_of_text(wanted)), 2);
        }
    }

    void a_rewrite_keeps_all_else() {
        const std::string saved = saved_zip(zip_fixture("awkward.npz"),
                                            {.amended = {{"notes.txt", writing_at(0, "more")}},
                                             .renamed = {{"notes.txt", "é"}, {"w.npy", "v.npy"}},
                                             .removed = {"cut.npy"},
                                             .written = {{"added", ZipContent::of("")}, {"blob", ZipContent::of("b")}}})
                                      ->content;
        const auto archive = archive_of(saved);
        QCOMPARE(member_names(*archive), "layer/ layer/größe.npy é blob packed.npy v.npy added ");
        QCOMPARE(member_text(*archive, "é") + member_text(*archive, "blob") + member_text(*archive, "added"),
                 "more textb");
        QCOMPARE(archive->at("é").method, ZipMethod::Deflated);
        QVERIFY(saved.starts_with("#!/bin/false\nPK") && saved.ends_with("a comment"));
        const auto old = archive_of(zip_fixture("awkward.npz"));
        const auto packed = [](const ZipArchive& from) {
            const ZipMember& member = from.at("packed.npy");
            return from.bytes()->read_text({from.data_offset_bytes(member), member.packed_bytes});
        };
        QCOMPARE(packed(*archive), packed(*old));
    }

    void a_rewrite_keeps_the_alignment() {
        const std::string old =
            zip_of({{"a", "xyz"}, {"b", zip_noise(5001)}, {"c", zip_noise(5003)}}, ZipMethod::Stored);
        const ZipChanges changes{
            .amended = {{"b", writing_at(1, "new")}}, .renamed = {{"b", "longer"}}, .removed = {"a"}};
        const auto archive = archive_of(saved_zip(old, changes)->content);
        QCOMPARE(archive->at("longer").crc, crc_of_text(zip_noise(5001).replace(1, 3, "new")));
        for (const ZipMember& member : archive->members()) QCOMPARE(archive->data_offset_bytes(member) % 64, 0);
        QCOMPARE(member_text(*archive, "c"), zip_noise(5003));
    }
};

QTEST_APPLESS_MAIN(ZipTest)
#include "zip_test.moc"
