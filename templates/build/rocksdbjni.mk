# RocksDB's own `rocksdbjava` target, made quick and independent of the network.
include rocksdb.mk

# Upstream compiles every JNI source in its one link command; as objects they build in parallel and survive an
# interruption. The sources that only serve RocksJava's unit tests need headers that those tests generate.
jni_sources := $(filter-out %_test.cc %/testable_event_listener.cc,$(JNI_NATIVE_SOURCES))
jni_objects := $(jni_sources:%.cc=jl/%.o)
override JNI_NATIVE_SOURCES := $(jni_objects)
$(file >expected-objects,$(words $(LIB_OBJECTS) $(jni_objects)))

$(jni_objects): private CXXFLAGS += -I./java/. -I./java/rocksjni $(JAVA_INCLUDE)
rocksdbjava: $(jni_objects)

# The unit tests would download their libraries without checking certificates, and no jar holds them.
rocksdbjava: private MAKE += --assume-old=java_test --assume-old=javadocs

ifdef PRECOMPILED
$(jni_objects): private CXXFLAGS += -include precompiled_jni.h
$(jni_objects): | precompiled_jni.h.gch

precompiled_jni.h.gch:
	echo '#include "rocksjni/portal.h"' > precompiled_jni.h
	$(CXX) $(CXXFLAGS) $(PRECOMPILED_FLAGS) -I./java/. $(JAVA_INCLUDE) -x c++-header precompiled_jni.h -o $@.part
	mv $@.part $@
endif
