tally_add_component(net net.c)
