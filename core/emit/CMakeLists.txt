tilescope_library(emit USES tile_ir)
tilescope_embed(tilescope_emit ${PROJECT_SOURCE_DIR}/resources/launcher/runtime.py)
