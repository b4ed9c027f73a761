add_library(vqmorph_report montage.cpp)
target_link_libraries(vqmorph_report PUBLIC vqmorph_base)
