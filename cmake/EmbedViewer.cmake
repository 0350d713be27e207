# Run as a script: writes FOLDER/bundle.cpp, with the bundled viewer if SONDE_VIEWER is on.

if(SONDE_VIEWER)
  file(READ ${FOLDER}/main.js script)
  file(READ ${FOLDER}/main.css style)
endif()
file(WRITE ${FOLDER}/bundle.cpp "#include \"html/bundle.h\"

const std::string_view sonde::html::kScript = R\"bundle(${script})bundle\";
const std::string_view sonde::html::kStyle = R\"bundle(${style})bundle\";
")
