#include "report/gallery_page.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "io/formats/png.hpp"
#include "report/markup.hpp"

namespace vqmorph {

std::string data_url(const Picture& picture) {
  namespace iterators = boost::archive::iterators;
  using Base64 = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  const std::string png = io::encode_png(picture);
  return fmt::format("data:image/png;base64,{}{}",
                     std::string(Base64(png.data()), Base64(png.data() + png.size())),
                     std::string((3 - png.size() % 3) % 3, '='));
}

std::string gallery_page(std::span<const Strip> strips) {
  std::string page = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><title>vqmorph gallery</title>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<style>
body { font: 15px system-ui, sans-serif; margin: 20px; }
figure { display: inline-block; vertical-align: top; width: 144px; margin: 0 4px 10px 0; font-size: 12px; overflow-wrap: anywhere; }
img { display: block; width: 144px; } small { display: block; color: #57606a; }
</style>
)";
  for (const Strip& strip : strips) {
    page += fmt::format("<h2>{}</h2>\n", escaped(strip.title));
    for (const auto& [picture, id, remark] : strip.tiles) {
      page += fmt::format("<figure>{}<figcaption>{}<small>{}</small></figcaption></figure>\n",
                          picture.pixels.empty()
                              ? "(no picture)"
                              : fmt::format(R"(<img alt="" src="{}">)", data_url(picture)),
                          escaped(id), escaped(remark));
    }
  }
  return page + "</html>\n";
}

}  // namespace vqmorph
