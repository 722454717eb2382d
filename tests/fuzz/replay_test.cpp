#include <QTest>

#include "core/io/file.h"
#include "tests/fuzz/seeds.h"

using namespace loupe;

class ReplayTest : public QObject {
    Q_OBJECT

private slots:
    /// A target that refuses all its seeds would fuzz nothing but its first check.
    void every_target_accepts_most_of_its_seeds() {
        for (const fuzz::Target& target : fuzz::targets()) {
            const std::vector<std::string> seeds = fuzz::seeds_of(target);
            QVERIFY2(2 * std::ranges::count_if(seeds, target.run) > std::ssize(seeds), target.name.data());
        }
    }

    /// What fails here is a crash, a hang, a sanitizer's report, or an exception that is not about the input.
    void kept_findings_do_no_harm() {
        int replayed_count = 0;
        for (const fuzz::Target& target : fuzz::targets()) {
            for (const auto& path : fuzz::findings_of(target)) {
                target.run(File::open(path)->read_start(INT64_MAX));
                ++replayed_count;
            }
        }
        QVERIFY(replayed_count > 0);
    }
};

QTEST_GUILESS_MAIN(ReplayTest)
#include "replay_test.moc"
