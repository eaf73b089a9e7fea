#include "support/command.hpp"
#include "support/scratch.hpp"
#include "support/workload.hpp"

#include <arpa/inet.h>
#include <tally/tally.h>
#include <unistd.h>

class Net : public testing::Test
{
protected:
    Scratch root;
    tally_context *context = nullptr;
    tally_set *set = nullptr;
    tally_error error{};

    void TearDown() override
    {
        if (set)
            tally_close(set);
        if (context)
            tally_context_destroy(context);
    }

    bool start(const char *events, bool described = true)
    {
        std::string sysroot = root.path();
        tally_config config{sizeof config};
        config.sysroot = described ? sysroot.c_str() : nullptr;
        if (!context)
            context = tally_context_create(&config, &error);
        tally_options options{sizeof options, context};
        set = context ? tally_open(events, &options, &error) : nullptr;
        return set && tally_start(set, &error) == TALLY_OK;
    }

    std::vector<tally_value> read()
    {
        std::vector<tally_value> values(tally_plan_event_count(tally_set_plan(set)));
        EXPECT_EQ(tally_read(set, values.data(), values.size(), &error), TALLY_OK) << error.message;
        return values;
    }

    void put_interface(const std::string &name, const std::string &rx_bytes)
    {
        root.write("sys/class/net/" + name + "/statistics/rx_bytes", rx_bytes + "\n");
    }

    void put_port(const std::string &counter, const std::string &value)
    {
        root.write("sys/class/infiniband/mlx5_0/ports/1/" + counter, value + "\n");
    }
};

TEST_F(Net, CountsRealTrafficOnLoopback)
{
    const std::string file = "/sys/class/net/lo/statistics/rx_bytes";
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto *generic = reinterpret_cast<sockaddr *>(&address);
    int socket = ::socket(AF_INET, SOCK_DGRAM, 0);
    if (access(file.c_str(), R_OK) || bind(socket, generic, size) ||
        getsockname(socket, generic, &size) || connect(socket, generic, size))
        GTEST_SKIP() << "there is no loopback interface";

    int64_t before = std::stoll(read_text(file));
    ASSERT_TRUE(start("net:::lo:rx_bytes,NET:::LO.TX_PACKETS", false)) << error.message;
    char payload[1000] = "";
    for (int i = 0; i < 100; i++) {
        ASSERT_EQ(send(socket, payload, sizeof payload, 0), 1000);
        ASSERT_EQ(recv(socket, payload, sizeof payload, 0), 1000);
    }
    std::vector<tally_value> values = read();
    close(socket);
    // Each datagram has 28 bytes of headers. Other programs may use the interface meanwhile.
    EXPECT_GE(values[0].count, 100 * 1028);
    EXPECT_LE(values[0].count, std::stoll(read_text(file)) - before);
    EXPECT_GE(values[1].count, 100);
    EXPECT_EQ(values[0].status, TALLY_EXACT);
    EXPECT_EQ(values[0].event->scope, TALLY_SCOPE_NODE);
    EXPECT_STREQ(values[0].event->unit, "B");
}

TEST_F(Net, TellsApartInterfacesWhoseNamesOverlap)
{
    put_interface("eth0", "10");
    put_interface("eth0.100", "18446744073709551000");
    root.write("sys/class/net/bonding_masters", "\n");
    ASSERT_TRUE(start("net:::eth0.100:rx_bytes,net:::eth0:rx_bytes")) << error.message;
    put_interface("eth0", "17");
    put_interface("eth0.100", "18446744073709551500");
    EXPECT_EQ(read()[0].count, 500);
    EXPECT_EQ(read()[1].count, 7);
}

TEST_F(Net, InfiniBandDataIsInWordsOfFourBytes)
{
    put_port("counters/port_xmit_data", "4294967000");
    put_port("hw_counters/out_of_buffer", "1");
    ASSERT_TRUE(start("net:::mlx5_0:1:port_xmit_data,net:::mlx5_0:1:out_of_buffer"))
        << error.message;
    put_port("counters/port_xmit_data", "4294968000");
    put_port("hw_counters/out_of_buffer", "4");
    EXPECT_EQ(read()[0].count, 4000);
    EXPECT_EQ(read()[1].count, 3);
}

TEST_F(Net, ACounterThatIsResetStuckOrGoneGivesNoNumber)
{
    put_interface("eth0", "1000");
    put_interface("eth1", "1000");
    put_port("counters/link_downed", "250");
    ASSERT_TRUE(start("net:::eth0:rx_bytes,net:::mlx5_0:1:link_downed,net:::eth1:rx_bytes"));
    put_interface("eth0", "5");
    put_port("counters/link_downed", "255");
    put_interface("eth1", "");
    std::vector<tally_value> values = read();
    const char *const causes[] = {"reset", "maximum", "gone"};
    for (size_t i = 0; i < 3; i++) {
        ASSERT_EQ(values[i].status, TALLY_NOT_COUNTED) << i;
        EXPECT_TRUE(contains(values[i].reason, causes[i]));
    }
}

TEST_F(Net, ARefusalNamesTheEventAndLeavesNothingOpen)
{
    put_interface("eth0", "1");
    put_port("counters/port_rcv_data", "N/A (no PMA)");
    size_t descriptors = open_descriptors();
    EXPECT_FALSE(start("net:::eth0:rx_bytes,net:::mlx5_0:1:port_rcv_data"));
    EXPECT_EQ(error.index, 1);
    EXPECT_TRUE(contains(error.message, "no number"));
    EXPECT_EQ(open_descriptors(), descriptors);

    EXPECT_FALSE(start("net:::eth0:rx_byte"));
    EXPECT_TRUE(contains(error.remedy, "eth0:rx_bytes"));
}
