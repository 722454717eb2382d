#include <QTest>

#include <random>

#include "core/formats/hdf5/filters.h"
#include "core/io/codecs/checksums.h"
#include "core/io/codecs/compression.h"
#include "tests/support/containers.h"
#include "tests/support/failure.h"

using namespace loupe;
using namespace loupe::test;
using codecs::Buffer;
using codecs::Compression;

namespace {

constexpr std::array all_compressions{Compression::Zlib,     Compression::Gzip,  Compression::Zstd,
                                      Compression::Lz4Block, Compression::Blosc, Compression::Bzip2,
                                      Compression::Xz,       Compression::Lzma,  Compression::Lzf};

Buffer random_buffer(std::size_t size, unsigned mask) {
    std::mt19937 random(1);
    Buffer bytes(size);
    for (std::byte& byte : bytes) byte = static_cast<std::byte>(random() & mask);
    return bytes;
}

std::vector<hdf5::Filter> every_filter() {
    return {{1, "", {4}},
            {2, "", {4}},
            {3},
            {4, "", {169, 8, 32, 100}},
            {307, "", {1}},
            {32000},
            {32001, "", {2, 2, 4, 0, 5, 2, 5}},
            {32004, "", {1000}},
            {32008, "", {0, 5, 4}},
            {32008, "", {0, 5, 4, 0, 2}},
            {32008, "", {0, 5, 12, 64, 3, 5}},
            {32015}};
}

}  // namespace

class CodecsTest : public QObject {
    Q_OBJECT

private slots:
    void checksums_match_their_check_values() {
        const auto digits = std::as_bytes(std::span(std::string_view("123456789")));
        QCOMPARE(codecs::crc32c(digits), 0xe3069283U);
        QCOMPARE(codecs::crc32(digits), 0xcbf43926U);
        QCOMPARE(codecs::crc32(digits.subspan(4), codecs::crc32(digits.first(4))), 0xcbf43926U);
        QCOMPARE(codecs::adler32(digits), 0x091e01deU);
    }

    void every_compression_keeps_noise_and_runs() {
        for (const Compression compression : all_compressions) {
            for (const Buffer& plain :
                 {Buffer(), Buffer(100'000), random_buffer(1, 0xff), random_buffer(70'000, 0xff)}) {
                const Buffer packed = codecs::compress(compression, plain, 1);
                Buffer result(plain.size());
                codecs::decode_exactly(codecs::decoder_of(compression), packed, result);
                QVERIFY2(result == plain, codecs::name_of(compression).data());
                if (compression == Compression::Lz4Block) continue;
                QVERIFY(codecs::decode_up_to(codecs::decoder_of(compression), packed, 1 << 20) == plain);
            }
        }
    }

    void the_wrong_length_is_an_error() {
        for (const Compression compression : all_compressions) {
            const Buffer packed = codecs::compress(compression, random_buffer(5000, 3), 1);
            const codecs::Decoder decoder = codecs::decoder_of(compression);
            for (const std::size_t size : {4999, 5001}) {
                Buffer result(size);
                QVERIFY(fails_with(ErrorKind::BadFile, "damaged",
                                   [&] { codecs::decode_exactly(decoder, packed, result); }));
            }
            Buffer result(5000);
            const auto half = std::span(packed).first(packed.size() / 2);
            QVERIFY(fails_with(ErrorKind::BadFile, "damaged", [&] { codecs::decode_exactly(decoder, half, result); }));
            QVERIFY(fails_with(ErrorKind::BadFile, "its ", [&] { codecs::decode_exactly(decoder, {}, result); }));
        }
        const Buffer bomb = codecs::compress(Compression::Zstd, Buffer(1 << 20));
        QVERIFY(fails_with(ErrorKind::BadFile, "more than 9999 bytes",
                           [&] { codecs::decode_up_to(codecs::decoder_of(Compression::Zstd), bomb, 9999); }));
    }

    void gzip_may_have_several_members() {
        const Buffer member = codecs::compress(Compression::Gzip, Buffer(10, std::byte{7}));
        Buffer packed = member;
        packed.insert(packed.end(), member.begin(), member.end());
        QVERIFY(codecs::decode_up_to(codecs::decoder_of(Compression::Gzip), packed, 99) == Buffer(20, std::byte{7}));
    }

    void hdf5_filters_read_what_their_plug_ins_wrote() {
        std::vector<std::uint16_t> expected(403);
        for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = i / 20 * 257;
        const auto file = open_container(fixture_path("codecs/filters.h5"));
        const auto entries = entries_by_name(*file);
        QCOMPARE(entries.size(), 9U);
        for (const auto& [name, entry] : entries) {
            QVERIFY2(stored_source(*file, name)->read_all().view().to_vector<std::uint16_t>() == expected,
                     name.c_str());
            QCOMPARE(file->open(name).read_only_reason, "");
        }
    }

    void hdf5_filters_undo_what_they_do() {
        for (const hdf5::Filter& filter : every_filter()) {
            const std::vector<hdf5::Filter> chain{filter, {3}, {1, "", {1}}};
            QVERIFY(hdf5::are_own_filters(chain));
            for (const Buffer& plain : {random_buffer(20'052, 0xff), random_buffer(20'052, 1), random_buffer(12, 1)}) {
                QVERIFY(hdf5::decode_filter(filter, hdf5::encode_filter(filter, plain)) == plain);
                Buffer result(plain.size());
                hdf5::decode_chunk(chain, 0, hdf5::encode_chunk(chain, 0, plain), result);
                QVERIFY(result == plain);
            }
        }
    }

    void damaged_hdf5_chunks_only_throw() {
        std::mt19937 random(2);
        for (const hdf5::Filter& filter : every_filter()) {
            const Buffer sound = hdf5::encode_filter(filter, random_buffer(2400, 1));
            for (int round = 0; round < 100; ++round) {
                Buffer damaged = sound;
                damaged[random() % (round % 2 == 0 ? 20 : damaged.size())] = static_cast<std::byte>(random());
                const auto error = failure_of([&] { hdf5::decode_filter(filter, damaged, 1 << 16); });
                QVERIFY(!error || error->kind() == ErrorKind::BadFile);
            }
        }
    }

    void unknown_hdf5_settings_are_not_guessed() {
        for (const hdf5::Filter& filter : {hdf5::Filter{32008, "", {0, 5, 0}}, hdf5::Filter{32008, "", {0, 5, 4, 0, 9}},
                                           hdf5::Filter{4, "", {169, 0, 32, 100}}, hdf5::Filter{32026}}) {
            QVERIFY(!hdf5::are_own_filters({&filter, 1}));
            QVERIFY(fails_with(ErrorKind::NotImplemented, hdf5::filter_name(filter),
                               [&] { hdf5::encode_filter(filter, {}); }));
        }
    }
};

QTEST_GUILESS_MAIN(CodecsTest)
#include "codecs_test.moc"
