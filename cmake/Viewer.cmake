# Bundles viewer/ into the target sonde_bundle, which defines what src/html/bundle.h declares.

set(viewer_source ${PROJECT_SOURCE_DIR}/viewer)
set(viewer_build ${PROJECT_BINARY_DIR}/viewer)
set(embed ${CMAKE_CURRENT_LIST_DIR}/EmbedViewer.cmake)
set(bundled "")

if(SONDE_VIEWER)
  find_program(SONDE_NPM npm)
  if(NOT SONDE_NPM)
    message(FATAL_ERROR "The page of 'sonde html' is built with Node 18 or later. Either install "
      "the packages nodejs and npm, or leave the page out with -DSONDE_VIEWER=OFF.")
  endif()

  # Only the bundler and what it bundles. Tests and lint install their tools in viewer/.
  set(viewer_manifests ${viewer_source}/package.json ${viewer_source}/package-lock.json
    ${viewer_source}/.npmrc)
  add_custom_command(OUTPUT ${viewer_build}/installed
    COMMAND ${CMAKE_COMMAND} -E copy ${viewer_manifests} ${viewer_build}
    COMMAND ${SONDE_NPM} ci --prefix ${viewer_build} --omit=dev --prefer-offline --loglevel=error
    COMMAND ${CMAKE_COMMAND} -E touch ${viewer_build}/installed
    DEPENDS ${viewer_manifests}
    COMMENT "Installing the viewer's bundler"
    VERBATIM)

  file(GLOB_RECURSE viewer_files CONFIGURE_DEPENDS ${viewer_source}/src/*)
  set(bundled ${viewer_build}/main.js ${viewer_build}/main.css)
  add_custom_command(OUTPUT ${bundled}
    COMMAND ${viewer_build}/node_modules/.bin/esbuild ${viewer_source}/src/main.tsx
      --bundle --minify --target=es2022 --log-level=warning --outdir=${viewer_build}
      --alias:preact=preact
    WORKING_DIRECTORY ${viewer_build}  # where the alias finds Preact
    DEPENDS ${viewer_build}/installed ${viewer_files} ${viewer_source}/tsconfig.json
    COMMENT "Bundling the viewer"
    VERBATIM)
endif()

file(MAKE_DIRECTORY ${viewer_build})
add_custom_command(OUTPUT ${viewer_build}/bundle.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${viewer_build} -DSONDE_VIEWER=${SONDE_VIEWER} -P ${embed}
  DEPENDS ${embed} ${bundled}
  COMMENT "Embedding the viewer"
  VERBATIM)
add_library(sonde_bundle ${viewer_build}/bundle.cpp)
target_include_directories(sonde_bundle PRIVATE ${PROJECT_SOURCE_DIR}/src)
