<!-- Ivy's default repository alone. Spark's own settings would ask a second one too. -->
<ivysettings>
  <settings defaultResolver="central"/>
  <resolvers><ibiblio name="central" m2compatible="true"/></resolvers>
</ivysettings>
