#include "tools/commands.hpp"

int main(int argc, char** argv) { return vqmorph::VQMORPH_MAIN(argc, argv); }
