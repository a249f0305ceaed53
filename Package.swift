// swift-tools-version: 6.2
import PackageDescription

func library(_ name: String, in path: String, uses dependencies: [String] = [], exclude: [String] = []) -> Target {
    .target(name: name, dependencies: dependencies.map { .target(name: $0) }, path: path, exclude: exclude)
}

func tests(_ name: String, in path: String, uses dependencies: [String], exclude: [String] = []) -> Target {
    .testTarget(name: name, dependencies: dependencies.map { .target(name: $0) }, path: path, exclude: exclude)
}

// Depending on `virga` has SwiftPM build the services for whoever uses VirgaTesting.
#if os(Linux)
    let server = ["virga"]
#else
    let server: [String] = []
#endif

let package = Package(
    name: "Virga",
    platforms: [.macOS(.v12), .iOS(.v15), .tvOS(.v15), .watchOS(.v8), .visionOS(.v1)],
    products: [
        .library(name: "VirgaKit", targets: ["VirgaKit"]),
        .library(name: "VirgaTesting", targets: ["VirgaTesting"]),
    ],
    targets: [
        // What apps build, on any platform.
        library("VirgaBasics", in: "Shared/Platform/Basics"),
        library("VirgaJSON", in: "Shared/Platform/JSON"),
        library("VirgaDomain", in: "Shared/Domain", uses: ["VirgaBasics"], exclude: ["Words"]),
        library("VirgaWebProtocol", in: "Shared/Protocols/Web", uses: ["VirgaBasics", "VirgaDomain", "VirgaJSON"]),
        .target(
            name: "VirgaKit", dependencies: ["VirgaBasics", "VirgaDomain", "VirgaJSON", "VirgaWebProtocol"],
            path: "Shared/SDK/VirgaKit", resources: [.copy("PrivacyInfo.xcprivacy")]),
        library("VirgaTesting", in: "Shared/SDK/VirgaTesting", uses: ["VirgaJSON", "VirgaKit"] + server),
    ]
)

#if os(Linux)
    func cLibrary(_ name: String, pkgConfig: String, debian: String) -> Target {
        .systemLibrary(
            name: name, path: "Shared/Platform/CLibraries/\(name)", pkgConfig: pkgConfig, providers: [.apt([debian])])
    }

    /// Adds an executable: a library with the logic, and a `main` of a few lines.
    @MainActor func addExecutable(_ name: String, from folder: String, uses: [String], builds siblings: [String] = []) {
        let logic = "Virga\(folder)"
        package.targets += [
            library(logic, in: "Services/\(folder)/Sources", uses: uses),
            .executableTarget(
                name: name, dependencies: ([logic] + siblings).map { .target(name: $0) },
                path: "Services/\(folder)/Main"),
        ]
        package.products.append(.executable(name: name, targets: [name]))
    }

    /// What the format of every push service imports.
    let pushing = ["VirgaBasics", "VirgaCrypto", "VirgaDomain", "VirgaJSON", "VirgaPush"]
    package.targets += [
        .systemLibrary(name: "CCSV", path: "Shared/Platform/CLibraries/CCSV", providers: [.apt(["libcsv-dev"])]),
        cLibrary("CCurl", pkgConfig: "libcurl", debian: "libcurl4-openssl-dev"),
        cLibrary("CMicroHTTPD", pkgConfig: "libmicrohttpd", debian: "libmicrohttpd-dev"),
        cLibrary("COpenSSL", pkgConfig: "libcrypto", debian: "libssl-dev"),
        cLibrary("CPostgres", pkgConfig: "libpq", debian: "libpq-dev"),
        cLibrary("CProtobuf", pkgConfig: "libprotobuf-c", debian: "libprotobuf-c-dev"),
        cLibrary("CSQLite", pkgConfig: "sqlite3", debian: "libsqlite3-dev"),
        // With no pkgConfig, which would link it into every executable that has the record store.
        .systemLibrary(name: "CICU", path: "Shared/Platform/CLibraries/CICU", providers: [.apt(["libicu-dev"])]),
        .systemLibrary(name: "CLinux", path: "Shared/Platform/CLibraries/CLinux"),
        library("CGatheredLog", in: "Shared/Platform/CLibraries/CGatheredLog", uses: ["CSQLite"]),

        library("VirgaSystem", in: "Shared/Platform/System", uses: ["CICU", "CLinux", "VirgaBasics", "VirgaJSON"]),
        library(
            "VirgaCrypto", in: "Shared/Platform/Crypto", uses: ["COpenSSL", "VirgaBasics", "VirgaJSON", "VirgaSystem"]),
        library("VirgaHTTP", in: "Shared/Platform/HTTP", uses: ["CCurl", "VirgaBasics", "VirgaSystem"]),
        library(
            "VirgaSQL", in: "Shared/Platform/SQL",
            uses: ["CGatheredLog", "CLinux", "CPostgres", "CSQLite", "VirgaBasics", "VirgaSystem"]),

        library("VirgaWords", in: "Shared/Domain/Words", uses: ["CICU", "VirgaBasics", "VirgaDomain", "VirgaSystem"]),

        library(
            "VirgaPush", in: "Shared/Protocols/Push", uses: ["VirgaBasics", "VirgaCrypto", "VirgaDomain", "VirgaJSON"]),
        library("VirgaAPNs", in: "Shared/Protocols/APNs", uses: pushing),
        library("VirgaFCM", in: "Shared/Protocols/FCM", uses: pushing + ["VirgaHTTP", "VirgaWebProtocol"]),
        library("VirgaWebPush", in: "Shared/Protocols/WebPush", uses: pushing + ["VirgaHTTP", "VirgaWebProtocol"]),
        library(
            "VirgaWebhooks", in: "Shared/Protocols/Webhooks",
            uses: ["VirgaBasics", "VirgaCrypto", "VirgaDomain", "VirgaJSON", "VirgaSystem", "VirgaWebProtocol"]),
        library("CMessages", in: "Shared/Protocols/Wire/C", uses: ["CProtobuf"]),
        library(
            "VirgaWire", in: "Shared/Protocols/Wire/Swift",
            uses: ["CMessages", "CProtobuf", "VirgaBasics", "VirgaCrypto", "VirgaDomain", "VirgaHTTP"]),

        library(
            "VirgaRecordStore", in: "Shared/Stores/Records",
            uses: ["VirgaBasics", "VirgaCrypto", "VirgaDomain", "VirgaSQL", "VirgaSystem", "VirgaWire", "VirgaWords"]),
        library(
            "VirgaSubscriptionStore", in: "Shared/Stores/Subscriptions",
            uses: ["VirgaBasics", "VirgaDomain", "VirgaSQL", "VirgaWire"]),
        library(
            "VirgaAssetStore", in: "Shared/Stores/Assets",
            uses: ["VirgaBasics", "VirgaCrypto", "VirgaDomain", "VirgaHTTP", "VirgaSQL", "VirgaSystem"]),

        library(
            "VirgaHosting", in: "Shared/Hosting",
            uses: [
                "CLinux", "CMicroHTTPD", "VirgaBasics", "VirgaCrypto", "VirgaDomain", "VirgaHTTP", "VirgaJSON",
                "VirgaSystem", "VirgaWire",
            ]),

        .target(name: "CWebFiles", path: "Services/Gateway/Web", exclude: ["client", "console", "signin"]),
    ]

    /// What every executable imports.
    let common = ["VirgaBasics", "VirgaCrypto", "VirgaDomain", "VirgaSystem", "VirgaWire"]
    addExecutable(
        "virga-gateway", from: "Gateway",
        uses: common + [
            "CWebFiles", "VirgaFCM", "VirgaHTTP", "VirgaHosting", "VirgaJSON", "VirgaWebProtocol", "VirgaWebPush",
        ])
    addExecutable(
        "virga-records", from: "Records", uses: common + ["VirgaHosting", "VirgaRecordStore", "VirgaSQL", "VirgaWords"])
    addExecutable(
        "virga-queries", from: "Queries", uses: common + ["VirgaHosting", "VirgaRecordStore", "VirgaSQL", "VirgaWords"])
    addExecutable(
        "virga-assets", from: "Assets", uses: common + ["VirgaAssetStore", "VirgaHTTP", "VirgaHosting", "VirgaSQL"])
    addExecutable(
        "virga-subscriptions", from: "Subscriptions",
        uses: common + [
            "VirgaAPNs", "VirgaFCM", "VirgaWebPush", "VirgaHTTP", "VirgaHosting", "VirgaJSON", "VirgaSQL",
            "VirgaSubscriptionStore", "VirgaWebProtocol", "VirgaWebhooks", "VirgaWords",
        ])
    addExecutable(
        "virga", from: "CommandLine",
        uses: common + [
            "CCSV", "VirgaAssetStore", "VirgaHTTP", "VirgaJSON", "VirgaRecordStore", "VirgaSQL",
            "VirgaSubscriptionStore", "VirgaWords",
        ], builds: ["virga-gateway", "virga-records", "virga-queries", "virga-assets", "virga-subscriptions"])

    package.targets += [
        library("VirgaTestBasics", in: "Tests/Support/Basics"),
        library("VirgaTestServers", in: "Tests/Support/Servers", uses: ["VirgaTesting"]),
        .executableTarget(
            name: "next-records", dependencies: ["VirgaRecordStore", "VirgaRecords", "VirgaSQL"],
            path: "Tests/Support/NextRelease"),
        tests(
            "UnitTests", in: "Tests/Unit",
            uses: common + [
                "VirgaAPNs", "VirgaFCM", "VirgaWebPush", "VirgaAssetStore", "VirgaAssets", "VirgaCommandLine",
                "VirgaHTTP", "VirgaJSON",
                "VirgaQueries", "VirgaRecordStore", "VirgaRecords", "VirgaSubscriptions", "VirgaTestBasics",
                "VirgaWebProtocol", "VirgaWords",
            ]),
        tests(
            "StoreTests", in: "Tests/Store",
            uses: common + [
                "CSQLite", "VirgaAssetStore", "VirgaQueries", "VirgaRecordStore", "VirgaRecords", "VirgaSQL",
                "VirgaSubscriptionStore",
                "VirgaSubscriptions", "VirgaTestBasics", "VirgaTestServers", "VirgaWords",
            ]),
        tests(
            "IntegrationTests", in: "Tests/Integration",
            uses: [
                "VirgaBasics", "VirgaDomain", "VirgaJSON", "VirgaKit", "VirgaSQL", "VirgaSystem", "VirgaTestBasics",
                "VirgaTestServers", "VirgaTesting", "VirgaWire",
            ], exclude: ["run-sanitized", "thread-sanitizer.supp"]),
        tests("KitTests", in: "Tests/SDK/Kit/Swift6", uses: ["VirgaJSON", "VirgaKit", "VirgaTesting"]),
        .testTarget(
            name: "KitSwift5Tests", dependencies: ["VirgaKit", "VirgaTesting"], path: "Tests/SDK/Kit/Swift5",
            swiftSettings: [.swiftLanguageMode(.v5)]),
    ]

    package.targets += ["whistles", "notes"].map {
        .executableTarget(name: $0, dependencies: ["VirgaKit"], path: "docs/examples/\($0)", exclude: ["README.md"])
    }
    package.targets += [
        tests("ExampleTests", in: "Tests/SDK/Examples", uses: ["VirgaTesting", "whistles", "notes"]),
        tests(
            "SyncEngineTests", in: "Tests/SDK/SyncEngine",
            uses: ["VirgaDomain", "VirgaKit", "VirgaTestBasics", "VirgaTesting", "VirgaWebProtocol"]),
        tests("HarnessTests", in: "Tests/SDK/Harness", uses: ["VirgaTesting"]),
        .executableTarget(name: "harness-benchmark", dependencies: ["VirgaTesting"], path: "Tests/Benchmarks/Harness"),
    ]

    // The fuzz targets are tests, unless Tests/Fuzz/run is building them for libFuzzer.
    let fuzzed =
        (common + [
            "VirgaAssetStore", "VirgaAssets", "VirgaCommandLine", "VirgaGateway", "VirgaHTTP", "VirgaHosting",
            "VirgaJSON", "VirgaKit", "VirgaRecordStore", "VirgaRecords", "VirgaWebProtocol", "VirgaWords",
        ])
        .map { Target.Dependency.target(name: $0) }
    if Context.environment["VIRGA_FUZZ"] == nil {
        package.targets += [
            .testTarget(
                name: "FuzzTests", dependencies: fuzzed, path: "Tests/Fuzz", exclude: ["Main", "Routes", "run"])
        ]
    } else {
        // Optimizing the rest would only slow the build, and crashes the compiler on a testable gateway.
        let optimized = ["VirgaBasics", "VirgaDomain", "VirgaJSON", "VirgaWebProtocol", "VirgaWire", "VirgaAssets"]
        for target in package.targets where target.name.hasPrefix("Virga") && !optimized.contains(target.name) {
            target.swiftSettings = [.unsafeFlags(["-Onone"])]
        }
        package.targets += [
            .executableTarget(
                name: "virga-fuzz", dependencies: fuzzed, path: "Tests/Fuzz", exclude: ["Quick", "Routes", "run"])
        ]
    }
#endif
