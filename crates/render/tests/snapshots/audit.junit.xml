<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="dissent" tests="5" skipped="2" failures="1" errors="1">
    <testsuite name="dissent" tests="5" skipped="2" errors="1" failures="1">
        <testcase name="dissent ran to its end" classname="dissent.run"/>
        <testcase name="aaaa tally@1.0.1  tally::parse" classname="dissent.crash">
            <failure message="new: now panics">tally@1.0.1 now panics
  crash aaaa (new): tally::parse
  No specification lies behind these calls, so only you can say which answer is right.
    tally::parse(&quot;&lt;b&gt;[a](b)&lt;/b&gt; ```&quot;)
  old:  1
  new:  panic (&lt;b&gt;[a](b)&lt;/b&gt; ```)
  runs tally src/lib.rs:9
  named in app src/main.rs:4

dissent replay aaaa</failure>
        </testcase>
        <testcase name="bbbb tally@1.0.1  tally::parse" classname="dissent.divergence">
            <skipped message="new: now returns another value">tally@1.0.1 now returns another value
  divergence bbbb (new): tally::parse
  No specification lies behind these calls, so only you can say which answer is right.
    tally::parse(&quot; 1&quot;)
  old:  1
  new:  2
  runs tally src/lib.rs:9
  named in app src/main.rs:4

dissent replay bbbb</skipped>
        </testcase>
        <testcase name="derive" classname="dissent.untested">
            <skipped message="not tested">it is a procedural macro, which runs only in the compiler</skipped>
        </testcase>
        <testcase name="broken" classname="dissent.untested">
            <error message="not tested">it doesn&apos;t compile</error>
        </testcase>
    </testsuite>
</testsuites>
