extends: _java
title: "RocksJava: two ways to get a batch"

steps:
  multiget:
    flags:
      methods: [multiGet10, multiGetByteBuffers]
      multiGetSize: [10, 100, 1000, 10000]
    note: The report has no figures for multiGetByteBuffers.

sizes:
  quick:
    flags: {multiGetSize: 10}

extra:
  # stage, method, columnFamilyTestType, keyCount, keySize, multiGetSize, valueSize, calls/s, error (99.9%, 25 samples)
  # Where the batch is not smaller than keyCount, the published suite timed an empty method.
  published:
    - [before, multiGet10, no_column_family, 1000, 128, 1000, 32768, 140265650.899, 243554.856]
    - [before, multiGet10, no_column_family, 1000, 128, 10000, 32768, 140418577.108, 127203.078]
    - [bytes_fixed, multiGet10, no_column_family, 1000, 128, 1000, 32768, 140517887.107, 374116.853]
    - [bytes_fixed, multiGet10, no_column_family, 1000, 128, 10000, 32768, 140543814.981, 360838.996]
    - [bytebuffer_fixed, multiGet10, no_column_family, 1000, 128, 1000, 32768, 141080504.260, 164570.571]
    - [bytebuffer_fixed, multiGet10, no_column_family, 1000, 128, 10000, 32768, 140294874.217, 599553.650]
    - [matrix, multiGet10, no_column_family, 1000, 128, 1000, 128, 140498176.976, 120228.409]
    - [matrix, multiGet10, no_column_family, 1000, 128, 1000, 32768, 140320876.522, 444686.741]
    - [matrix, multiGet10, no_column_family, 1000, 128, 10000, 128, 140235106.013, 526086.189]
    - [matrix, multiGet10, no_column_family, 1000, 128, 10000, 32768, 140523065.502, 103123.816]
    - [matrix, multiGet10, no_column_family, 10000, 128, 10000, 128, 140462546.623, 120001.347]
    - [matrix, multiGet10, no_column_family, 10000, 128, 10000, 32768, 140360152.129, 135896.362]
    - [matrix, multiGet10, 20_column_families, 1000, 128, 10, 128, 74636.136, 115.336]
    - [matrix, multiGet10, 20_column_families, 1000, 128, 10, 32768, 12166.378, 26.008]
    - [matrix, multiGet10, 20_column_families, 1000, 128, 100, 128, 8089.363, 8.772]
    - [matrix, multiGet10, 20_column_families, 1000, 128, 100, 32768, 1226.271, 10.547]
    - [matrix, multiGet10, 20_column_families, 1000, 128, 1000, 128, 140350419.000, 311679.888]
    - [matrix, multiGet10, 20_column_families, 1000, 128, 1000, 32768, 140448195.322, 96845.044]
    - [matrix, multiGet10, 20_column_families, 1000, 128, 10000, 128, 140377225.804, 138921.466]
    - [matrix, multiGet10, 20_column_families, 1000, 128, 10000, 32768, 140368554.238, 307575.160]
    - [matrix, multiGet10, 20_column_families, 10000, 128, 10, 128, 72554.453, 89.592]
    - [matrix, multiGet10, 20_column_families, 10000, 128, 10, 32768, 11402.359, 81.836]
    - [matrix, multiGet10, 20_column_families, 10000, 128, 100, 128, 7834.694, 44.687]
    - [matrix, multiGet10, 20_column_families, 10000, 128, 100, 32768, 1144.018, 12.139]
    - [matrix, multiGet10, 20_column_families, 10000, 128, 1000, 128, 792.457, 2.196]
    - [matrix, multiGet10, 20_column_families, 10000, 128, 1000, 32768, 90.063, 2.045]
    - [matrix, multiGet10, 20_column_families, 10000, 128, 10000, 128, 138220650.146, 642344.824]
    - [matrix, multiGet10, 20_column_families, 10000, 128, 10000, 32768, 139526734.800, 140420.678]
    - [matrix, multiGet10, 20_column_families, 100000, 128, 10, 128, 63310.557, 976.018]
    - [matrix, multiGet10, 20_column_families, 100000, 128, 100, 128, 7051.948, 35.128]
    - [matrix, multiGet10, 20_column_families, 100000, 128, 1000, 128, 709.563, 3.243]
    - [matrix, multiGet10, 20_column_families, 100000, 128, 10000, 128, 73.235, 0.392]
